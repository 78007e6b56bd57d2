#pragma once

#include "models/pretrained/vit.hpp"

namespace clocksmith {

/// One token of a conversation. Several answers can follow one prompt in the same row, each on its own
/// branch.
struct Token {
  static constexpr std::int64_t padding = -1;
  static constexpr std::int64_t trunk = 0;

  std::int64_t id = 0;
  std::int64_t order = -1;  // its place along its branch, counted from the start of the prompt
  std::int64_t branch = padding;
  std::int64_t image = 0;                  // 1 where it stands for a part of the picture
  std::int64_t awake = 0;                  // 1 from the picture on
  std::array<std::int64_t, 3> position{};  // in time, down and across
};

/// Rows of one length.
using TokenRows = std::vector<std::vector<Token>>;

/// What a vision tower made of a batch of pictures.
struct Percept {
  at::Tensor tokens;   // [image tokens of the batch, width], which take the place of those tokens
  at::Tensor context;  // or [batch, keys, width], for cross-attention
  at::Tensor present;  // [batch, keys]: which of those are not padding
};

/// The language model of every family: Llama, Qwen2, Gemma 3, or Llama with cross-attention.
class Decoder {
 public:
  /// What earlier passes saw.
  struct Memory {
    at::Tensor tokens;
    std::vector<KeysAndValues> layers;
  };

  /// `head` may be absent where it is tied to the embeddings.
  Decoder(const Weights& place, const Weights& head, const Json& config, bool tied);

  /// The last block's output, [batch, tokens, width]. With a memory, the rows continue those that it has
  /// seen.
  at::Tensor operator()(const TokenRows& rows, const Percept& percept, Memory* memory,
                        const BlockRunner& run) const;

  /// From [..., width] to [..., vocabulary], in fp32.
  at::Tensor logits(const at::Tensor& hidden) const;

  /// The type that it computes in.
  at::ScalarType type = at::kFloat;

 private:
  enum class LayerKind : std::uint8_t { full, sliding, cross };
  struct Frequencies {
    at::Tensor values, axes;  // for each pair of channels
  };

  static Frequencies frequencies_of(const Json& rope, std::int64_t count);
  Scope scope_for(LayerKind kind, const at::Tensor& queries, const at::Tensor& keys,
                  const Percept& percept) const;

  bool gemma_;
  std::int64_t window_ = 0;
  at::Tensor embeddings_, head_;
  std::vector<std::pair<LayerKind, Block>> layers_;
  Norm last_norm_;
  std::array<Frequencies, 2> frequencies_;  // of full and sliding layers
};

}  // namespace clocksmith
