#pragma once

#include "core/json.hpp"
#include "models/nn/layers.hpp"

namespace clocksmith {

/// Unrolls a dial around its centre, and describes each direction. Its layers are its owner's.
class PolarTrunk {
 public:
  // Channels; the kernel along a ray and across rays; the strides likewise.
  using Shapes = std::vector<std::array<std::int64_t, 5>>;

  /// The config gives `rays`, `blocks`, `width` and `mixers`. Each ray is sampled at `radii`.
  PolarTrunk(torch::nn::Module& owner, const Json& config, const at::Tensor& radii, at::Generator& generator);

  std::int64_t directions() const { return directions_; }

  /// [batch, width, 1, directions], with each direction seen alone.
  at::Tensor unrolled(const at::Tensor& images, const at::Tensor& maps) const;

  /// From that to [batch, directions, width] in fp32, with each direction told of the others.
  at::Tensor mixed(at::Tensor x) const;

  /// From [batch, directions] to the hour hand's 720 positions, and to the minute hand's 60.
  at::Tensor hour_scores(const at::Tensor& scores) const { return scores.mm(hour_blend_); }
  at::Tensor minute_scores(const at::Tensor& scores) const { return scores.mm(minute_blend_); }

 private:
  struct Mixer {
    std::shared_ptr<ConvBlock> opposite, beside;
    std::shared_ptr<Dense> whole;
  };

  std::int64_t radii_;
  std::int64_t directions_ = 0;
  std::vector<std::shared_ptr<ConvBlock>> blocks_;
  std::vector<Mixer> mixers_;
  at::Tensor points_, hour_blend_, minute_blend_;
};

}  // namespace clocksmith
