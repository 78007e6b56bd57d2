#include "models/readers/polar_trunk.hpp"

#include <numbers>

#include "models/readers/dial_reader.hpp"
#include "models/readers/rectifier.hpp"

namespace clocksmith {
namespace {

// [directions, positions]: spreads the scores of directions over the positions of a hand.
at::Tensor blending(std::int64_t directions, std::int64_t positions, double spread) {
  const at::Tensor turns = at::arange(positions, at::kFloat) / positions -
                           at::arange(directions, at::kFloat).unsqueeze(1) / directions;
  return ((((turns + 0.5).remainder(1) - 0.5) * (static_cast<double>(directions) / spread)).square() / -2)
      .softmax(0);
}

}  // namespace

PolarTrunk::PolarTrunk(torch::nn::Module& owner, const Json& config, const at::Tensor& radii,
                       at::Generator& generator)
    : radii_(radii.size(0)) {
  const auto block = [&](const std::string& name, std::int64_t inputs, ConvBlock::Shape shape) {
    return owner.register_module(name, std::make_shared<ConvBlock>(inputs, shape, generator));
  };
  // The rays go on past a full turn by as many as the kernels use up, so that nothing is padded around the
  // circle.
  const std::int64_t rays = config.at("rays");
  std::int64_t channels = 3;
  std::int64_t rows = radii_;
  std::int64_t step = 1;
  std::int64_t overlap = 0;
  for (const auto& [outputs, along, across, along_stride, across_stride] :
       config.at("blocks").get<Shapes>()) {
    const std::int64_t padding = (along - along_stride + 1) / 2;
    blocks_.push_back(block("block" + std::to_string(blocks_.size()), channels,
                            {outputs, {along, across}, {along_stride, across_stride}, {padding, 0}}));
    channels = outputs;
    rows = (rows + 2 * padding - along) / along_stride + 1;
    overlap += across / 2 * step;
    step *= across_stride;
  }
  const std::int64_t width = config.at("width");
  directions_ = rays / step;
  blocks_.push_back(block("ray", channels, {width, {rows, 1}, {1, 1}, {0, 0}}));
  for (std::size_t i = 0; i < config.at("mixers"); ++i) {
    const std::string name = std::to_string(i);
    mixers_.push_back(
        {block("opposite" + name, 2 * width, {width, {1, 1}, {1, 1}, {0, 0}}),
         block("beside" + name, width, {width, {1, 3}, {1, 1}, {0, 0}}),
         owner.register_module("whole" + name, std::make_shared<Dense>(2 * width, width, generator))});
  }
  const at::Tensor angle = at::arange(-overlap, rays - step + overlap + 1, at::kFloat) *
                           (2 * std::numbers::pi / static_cast<double>(rays));
  const at::Tensor x = at::outer(radii, angle.sin());
  points_ = owner.register_buffer(
      "points", at::stack({x, -at::outer(radii, angle.cos()), at::ones_like(x)}).flatten(1));
  hour_blend_ = owner.register_buffer("hour_blend", blending(directions_, ClockTime::positions, 0.7));
  minute_blend_ = owner.register_buffer("minute_blend", blending(directions_, 60, 0.5));
}

at::Tensor PolarTrunk::unrolled(const at::Tensor& images, const at::Tensor& maps) const {
  at::Tensor x = standardised(sample_dial(images, maps, points_, radii_));
  for (const auto& block : blocks_) x = (*block)(x);
  return x;
}

at::Tensor PolarTrunk::mixed(at::Tensor x) const {
  for (const Mixer& mixer : mixers_) {
    // A hand is told from its own tail by the opposite direction, and from the other hand by the whole dial.
    const auto halves = x.chunk(2, 3);
    const at::Tensor whole = (*mixer.whole)(at::cat({std::get<0>(x.squeeze(2).max(2)), x.mean({2, 3})}, 1));
    const at::Tensor y = (*mixer.opposite)(at::cat({x, at::cat({halves[1], halves[0]}, 3)}, 1)) +
                         whole.view({x.size(0), -1, 1, 1});
    x = x + (*mixer.beside)(at::cat({y.slice(3, -1), y, y.slice(3, 0, 1)}, 3));
  }
  return x.squeeze(2).transpose(1, 2).to(at::kFloat);
}

}  // namespace clocksmith
