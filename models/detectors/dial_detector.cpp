#include "models/detectors/dial_detector.hpp"

#include "models/readers/built_in.hpp"

namespace clocksmith {
namespace {

// [cells, 2]
at::Tensor cell_centres(const at::Tensor& images) {
  const auto along = [&](std::int64_t axis) {
    return (at::arange(images.size(axis) / DialDetector::stride, images.options()) + 0.5) *
           DialDetector::stride;
  };
  return at::cartesian_prod({along(2), along(3)}).flip(1);
}

// Each part at mean 0 and about spread 1, so that a clock in the shade looks like one in the sun.
at::Tensor locally_standardised(const at::Tensor& images) {
  const FullPrecision exact;
  const auto nearby = [](const at::Tensor& grey) {
    return at::avg_pool2d(at::avg_pool2d(grey, DialDetector::stride), 5, 1, 2, false, false);
  };
  const auto enlarged = [&](const at::Tensor& field) {
    return at::upsample_bilinear2d(field, images.sizes().slice(2), false);
  };
  const at::Tensor grey =
      (images.narrow(1, 0, 1) + images.narrow(1, 1, 1) + images.narrow(1, 2, 1)).contiguous() / 3;
  const at::Tensor mean = nearby(grey);
  const at::Tensor gain = (nearby(grey.square()) - mean.square() + 1e-3).rsqrt();
  return ((images - enlarged(mean)) * enlarged(gain)).contiguous(at::MemoryFormat::ChannelsLast);
}

class Presence final : public DialDistribution {
 public:
  Presence(at::Tensor cells, at::Tensor centres, double size)
      : cells_(std::move(cells)), centres_(std::move(centres)), size_(size) {}

  at::Tensor table() override {
    const at::Tensor present = cells_.narrow(2, 0, 1).amax(1);
    const at::Tensor each = at::log_sigmoid(present) - std::log(ClockTime::positions);
    return at::cat({each.expand({-1, ClockTime::positions}), at::log_sigmoid(-present)}, 1);
  }

  // The cell nearest the centre must fire, its neighbours may, and no other must. All of those give the box.
  at::Tensor auxiliary_loss(const at::Tensor& truths, const at::Tensor& landmarks) override {
    const at::Tensor known = landmarks.slice(1, -1);
    const auto points = ((landmarks.slice(1, 0, -1).unflatten(1, {-1, 2}) + 1) * (size_ / 2)).split(1, 1);
    const at::Tensor sides =
        (at::hypot(points[2] - points[4], points[1] - points[3]) / dial_landmarks[2].x).clamp_min(1);
    const at::Tensor distance = (centres_ - points[0]).abs().amax(2) / DialDetector::stride;
    const at::Tensor nearest = distance.le(0.5) * known;
    const at::Tensor near = distance.le(1.1) * known;
    const auto parts = cells_.split_with_sizes({1, 2, 2}, 2);
    const at::Tensor logits = parts[0].squeeze(2);
    const at::Tensor judged = known + truths.eq(Answer::no_clock_code).unsqueeze(1);
    const at::Tensor firing = at::softplus(-logits) * nearest + at::softplus(logits) * (judged - near);
    const at::Tensor box =
        (4 * (parts[1] - points[0]).abs() / sides + 2 * (parts[2] / sides).log().abs()).sum(2);
    return (firing + 0.25 * box * near).sum(1).mean();
  }

 private:
  at::Tensor cells_, centres_;
  double size_;
};

}  // namespace

DialDetector::DialDetector(const Json& config, at::Generator generator)
    : DialReader(config),
      stack_(*this, config.at("cell_blocks"), config.at("image_size"), generator),
      output_(register_module(
          "output", std::make_shared<Dense>(config.at("cell_blocks").back().at(0), 5, generator, 0.1))) {}

at::Tensor DialDetector::cells(const at::Tensor& images) const {
  const at::Tensor features = stack_(locally_standardised(images))
                                  .unflatten(1, {images.size(2) / stride * (images.size(3) / stride), -1});
  const FullPrecision exact;
  const auto parts = (*output_)(features.to(at::kFloat)).split_with_sizes({1, 2, 2}, 2);
  return at::cat({parts[0] - 5, cell_centres(images) + stride * parts[1], 24 * parts[2].clamp(-2, 2).exp()},
                 2);
}

std::unique_ptr<DialDistribution> DialDetector::forward(const at::Tensor& images) {
  return std::make_unique<Presence>(cells(images), cell_centres(images), static_cast<double>(images.size(2)));
}

const ReaderType& dial_detectors() {
  static const BuiltInReaders type = [] {
    const Json config{
        {"name", "detector"},
        {"image_size", 96},
        {"cell_blocks",
         ConvStack::Shapes{
             {16, 4, 2}, {32, 4, 2}, {32, 3, 1}, {64, 4, 2}, {64, 3, 1}, {64, 3, 1}, {64, 1, 1}}}};
    ReaderTraits traits = built_in_traits(1e-5);
    traits.view = Framing::whole;
    traits.tells_time = false;
    return BuiltInReaders({config}, "cell_blocks", make_built_in<DialDetector>, traits);
  }();
  return type;
}

}  // namespace clocksmith
