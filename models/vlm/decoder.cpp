#include "models/vlm/decoder.hpp"

#include <cstring>
#include <numbers>

#include "models/pretrained/published.hpp"

namespace clocksmith {
namespace {

// The columns of a table of tokens.
enum Column : std::uint8_t { id, order, branch, image, awake, position, columns = position + 3 };
static_assert(sizeof(Token) == columns * sizeof(std::int64_t));

at::Tensor table_of(const TokenRows& rows) {
  at::Tensor table = at::empty({std::ssize(rows), std::ssize(rows.front()), columns}, at::kLong);
  auto* out = static_cast<Token*>(table.data_ptr());
  for (const auto& row : rows) out = std::ranges::copy(row, out).out;
  return table;
}

// Published configs have rope_theta and rope_scaling. Newer ones have rope_parameters, which Gemma's keep by
// layer type.
Json rope_of(const Json& config, bool sliding, double usual_theta) {
  Json rope = config.value(config.contains("rope_parameters") ? "rope_parameters" : "rope_scaling", Json());
  if (rope.contains("full_attention")) return rope.at(sliding ? "sliding_attention" : "full_attention");
  if (sliding) return {{"rope_theta", config.value("rope_local_base_freq", 1e4)}};
  if (!rope.contains("rope_theta")) rope["rope_theta"] = config.value("rope_theta", usual_theta);
  return rope;
}

}  // namespace

Decoder::Frequencies Decoder::frequencies_of(const Json& rope, std::int64_t count) {
  at::Tensor values = rotary_frequencies(rope.at("rope_theta"), count);
  const std::string kind = rope.value("rope_type", rope.value("type", "default"));
  if (kind == "linear") {
    values /= rope.at("factor").get<double>();
  } else if (kind == "llama3") {
    // Slow waves are stretched, fast ones are kept, and those between are blended.
    const double low = rope.at("low_freq_factor");
    const double high = rope.at("high_freq_factor");
    const at::Tensor turns =
        values * (rope.at("original_max_position_embeddings").get<double>() / (2 * std::numbers::pi));
    values = at::lerp(values / rope.at("factor").get<double>(), values,
                      ((turns - low) / (high - low)).clamp(0, 1));
  } else if (kind != "default" && kind != "mrope") {
    refuse_feature("rope_type", kind);
  }
  const at::Tensor sections = at::tensor(rope.value("mrope_section", std::vector{count}));
  return {values, at::repeat_interleave(sections)};
}

Decoder::Decoder(const Weights& place, const Weights& head, const Json& config, bool tied)
    : gemma_(config.value("model_type", "").starts_with("gemma3")),
      embeddings_((place / "embed_tokens.weight").take()),
      head_(tied && !head.exists() ? embeddings_ : (head / "weight").take()) {
  for (const char* key : {"final_logit_softcapping", "attn_logit_softcapping", "use_sliding_window",
                          "use_bidirectional_attention"}) {
    if (const Json value = config.value(key, Json()); !value.is_null() && value != false)
      refuse_feature(key, value);
  }
  // Published configs leave out what equals their family's default.
  const bool mllama = config.value("model_type", "").starts_with("mllama");
  const std::int64_t heads = config.value("num_attention_heads", gemma_ ? 8 : 32);
  const Json head_width = config.value("head_dim", gemma_ ? Json(256) : Json());
  const NormStyle norm{gemma_ ? NormStyle::rms_plus_one : NormStyle::rms,
                       config.value("rms_norm_eps", mllama ? 1e-5 : 1e-6)};
  const Activation activation = activation_named(
      gemma_ ? config.value("hidden_activation", "gelu_pytorch_tanh") : config.value("hidden_act", "silu"));
  if (gemma_) window_ = config.value("sliding_window", 4096);

  for (std::size_t i = 0; i < config.value("num_hidden_layers", gemma_ ? 26U : 32U); ++i) {
    const Weights layer = place / "layers" / i;
    const bool cross = (layer / "cross_attn").exists();
    const bool sliding = gemma_ && (config.contains("layer_types")
                                        ? config.at("layer_types").at(i) == "sliding_attention"
                                        : (i + 1) % config.value("sliding_window_pattern", 6U) != 0);
    const std::string attention = cross ? "cross_attn" : "self_attn";
    Block block = load_block(layer,
                             {"input_layernorm",
                              gemma_ ? "pre_feedforward_layernorm" : "post_attention_layernorm",
                              projections_of(attention, "o_proj"),
                              {"mlp.up_proj", "mlp.down_proj", "mlp.gate_proj"}},
                             heads, norm, activation);
    if (gemma_ || cross) {
      block.attention.query_norm = {layer / attention / "q_norm", norm};
      block.attention.key_norm = {layer / attention / "k_norm", norm};
    }
    if (gemma_) {
      block.after_attention = {layer / "post_attention_layernorm", norm};
      block.after_mlp = {layer / "post_feedforward_layernorm", norm};
      block.attention.scale = 1 / std::sqrt(config.value("query_pre_attn_scalar", 256.0));
    }
    LayerKind kind = sliding ? LayerKind::sliding : LayerKind::full;
    if (cross) {
      kind = LayerKind::cross;
      block.attention_gain = (layer / "cross_attn_attn_gate").take();
      block.mlp_gain = (layer / "cross_attn_mlp_gate").take();
      block.gated = true;
    }
    layers_.emplace_back(kind, std::move(block));
  }
  last_norm_ = {place / "norm", norm};
  const std::int64_t pairs =
      (head_width.is_null() ? embeddings_.size(1) / heads : head_width.get<std::int64_t>()) / 2;
  frequencies_[0] = frequencies_of(rope_of(config, false, gemma_ ? 1e6 : 1e4), pairs);
  if (gemma_) frequencies_[1] = frequencies_of(rope_of(config, true, 0), pairs);
}

Scope Decoder::scope_for(LayerKind kind, const at::Tensor& queries, const at::Tensor& keys,
                         const Percept& percept) const {
  const auto query = [&](Column column) { return queries.select(2, column).unsqueeze(2); };
  const auto key = [&](Column column) { return keys.select(2, column).unsqueeze(1); };
  if (kind == LayerKind::cross) {
    // As it was trained: text before the picture attends to all of it, padding too, and skips the MLP.
    return {.mask = bias_of(percept.present.unsqueeze(1) | query(awake).eq(0), type),
            .context = percept.context,
            .awake = query(awake).to(type)};
  }
  const at::Tensor distance = query(order) - key(order);
  at::Tensor seen = distance.ge(0);
  // Gemma's picture is read in both directions.
  if (gemma_) seen = seen | (query(image) * key(image)).gt(0);
  if (kind == LayerKind::sliding) seen = seen & distance.lt(window_);
  seen = seen & (key(branch).eq(Token::trunk) | key(branch).eq(query(branch)));
  const Frequencies& waves = frequencies_.at(static_cast<std::size_t>(kind));
  const at::Tensor places = queries.narrow(2, position, 3).index_select(2, waves.axes.to(queries.device()));
  return {.rotary = {places * waves.values.to(queries.device()), type}, .mask = bias_of(seen, type)};
}

at::Tensor Decoder::operator()(const TokenRows& rows, const Percept& percept, Memory* memory,
                               const BlockRunner& run) const {
  const at::Tensor tokens = table_of(rows).to(embeddings_.device());
  const bool continues = memory != nullptr && memory->tokens.defined();
  const at::Tensor keys = continues ? at::cat({memory->tokens, tokens}, 1) : tokens;
  if (memory != nullptr) {
    memory->tokens = keys;
    memory->layers.resize(layers_.size());
  }
  const at::Tensor replaced = tokens.select(2, image).gt(0) & percept.tokens.defined();
  at::Tensor x = at::embedding(embeddings_, tokens.select(2, id).masked_fill(replaced, 0)).to(type);
  if (gemma_) x = x * at::scalar_tensor(std::sqrt(x.size(2)), type).item<double>();
  if (percept.tokens.defined() && !continues) x = x.masked_scatter(replaced.unsqueeze(2), percept.tokens);

  std::map<LayerKind, Scope> scopes;
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const auto& [kind, block] = layers_[i];
    if (!scopes.contains(kind)) scopes[kind] = scope_for(kind, tokens, keys, percept);
    Scope& scope = scopes[kind];
    if (memory != nullptr) scope.memory = &memory->layers[i];
    x = run(block, x, scope);
  }
  return x;
}

at::Tensor Decoder::logits(const at::Tensor& hidden) const {
  return at::linear(last_norm_(hidden), head_.to(type)).to(at::kFloat);
}

}  // namespace clocksmith
