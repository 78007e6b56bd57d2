#include "models/time_decoder.hpp"

#include <numbers>

#include "core/answer.hpp"

namespace clocksmith {
namespace {

constexpr std::int64_t hour_tokens = 13;  // 12 o'clock is 0, and NO CLOCK is 12
constexpr double turn = 2 * std::numbers::pi;

// [2 * harmonics, 60]. Minute logits are sums of these waves, so neighbouring minutes learn together.
at::Tensor minute_waves(std::int64_t harmonics) {
  const at::Tensor phase =
      at::outer(at::arange(1, harmonics + 1, at::kDouble), at::arange(60, at::kDouble)) * (turn / 60);
  return at::cat({phase.cos(), phase.sin()}).to(at::kFloat);
}

}  // namespace

void DecodingReader::add_decoder(std::int64_t width, std::int64_t harmonics, double angle_weight,
                                 at::Generator& generator) {
  const auto decoder = register_module("decoder", std::make_shared<torch::nn::Module>());
  const auto dense = [&](const char* name, std::int64_t inputs, std::int64_t outputs) {
    return decoder->register_module(name, std::make_shared<Dense>(inputs, outputs, generator));
  };
  hour_ = dense("hour", width, hour_tokens);
  context_ = dense("context", width, width);
  hour_embedding_ = dense("hour_embedding", hour_tokens, width);
  minute_ = dense("minute", width, 2 * harmonics);
  angles_ = dense("angles", width, 4);
  waves_ = decoder->register_buffer("waves", minute_waves(harmonics));
  angle_weight_ = angle_weight;
}

// hours: [batch or 1, k]. Returns [batch, k, 60].
at::Tensor DecodingReader::minute_log_probs(const at::Tensor& features, const at::Tensor& hours) const {
  const at::Tensor one_hot = hours.unsqueeze(-1).eq(at::arange(hour_tokens, hours.options())).to(at::kFloat);
  const at::Tensor hidden = ((*context_)(features).unsqueeze(1) + (*hour_embedding_)(one_hot)).relu();
  return (*minute_)(hidden).matmul(waves_).log_softmax(-1);
}

at::Tensor DecodingReader::log_probs(const State& state, const at::Tensor& answers) {
  const at::Tensor hours = answers.div(60, "floor");
  const at::Tensor minute =
      minute_log_probs(state.features, hours).gather(2, answers.remainder(60).unsqueeze(2)).squeeze(2);
  return (*hour_)(state.features).log_softmax(-1).gather(1, hours) +
         minute * answers.ne(Answer::no_clock_code);
}

at::Tensor DecodingReader::table(const State& state) {
  const at::Tensor hour = (*hour_)(state.features).log_softmax(-1);
  const at::Tensor minute =
      minute_log_probs(state.features, at::arange(12, hour.options().dtype(at::kLong)).unsqueeze(0));
  return at::cat({(hour.narrow(1, 0, 12).unsqueeze(2) + minute).flatten(1), hour.narrow(1, 12, 1)}, 1);
}

at::Tensor DecodingReader::own_loss(const State& state, const at::Tensor& truths,
                                    const at::Tensor& /*landmarks*/) {
  const at::Tensor minutes = truths.to(at::kFloat).unsqueeze(1);
  const at::Tensor phase = at::cat({minutes * (turn / ClockTime::positions), minutes * (turn / 60)}, 1);
  const at::Tensor errors =
      ((*angles_)(state.features) - at::cat({phase.cos(), phase.sin()}, 1)).square().sum(1);
  return (errors * truths.ne(Answer::no_clock_code)).mean() * angle_weight_;
}

}  // namespace clocksmith
