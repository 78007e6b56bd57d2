#include "inference/finder.hpp"
#include "models/detectors/detr.hpp"

namespace clocksmith {
namespace {

// The detector looks at the picture with each of these shorter sides in turn, until it is sure of a clock.
constexpr std::array<double, 2> shorter_sides{400, 800};
constexpr float sure = 0.9F;
constexpr float least_score = 0.3F;

// First the boxes that the detector is about as sure of as its best, and then others that it is sure of. Each
// of those groups has the largest first.
std::vector<Detection> by_prominence(const Detr::Output& found, std::int64_t clock_class, cv::Size size) {
  const at::Tensor chances = found.logits.softmax(1).select(1, clock_class);
  const auto scores = chances.accessor<float, 1>();
  const auto boxes = found.boxes.accessor<float, 2>();
  const float floor = std::max(least_score, chances.max().item<float>() - 0.05F);
  std::vector<Detection> clocks;
  for (std::int64_t i = 0; i < scores.size(0); ++i) {
    const Box box =
        Box{boxes[i][0] - boxes[i][2] / 2, boxes[i][1] - boxes[i][3] / 2, boxes[i][2], boxes[i][3]}
            .moved(Homography::scaling(size.width, size.height))
            .clamped(size.width, size.height);
    if (scores[i] >= std::min(floor, sure) && !box.empty()) clocks.push_back({box, scores[i]});
  }
  std::ranges::stable_sort(clocks, std::greater(), [&](const Detection& clock) {
    return std::pair(clock.score >= floor, clock.box.width * clock.box.height);
  });
  return without_overlaps(clocks);
}

std::vector<Detection> detect_clocks(const Detr& detr, const cv::Mat& rgb) {
  const at::Tensor picture = at::from_blob(rgb.data, {rgb.rows, rgb.cols, 3}, at::kByte);
  std::vector<Detection> best(1);
  for (const double shorter : shorter_sides) {
    const double scale =
        shorter / std::max<double>(std::min(rgb.rows, rgb.cols), 0.6 * std::max(rgb.rows, rgb.cols));
    const auto scaled = [&](int side) { return std::max<std::int64_t>(1, std::llround(side * scale)); };
    const std::vector<Detection> found =
        by_prominence(detr(resample(picture, scaled(rgb.rows), scaled(rgb.cols), Resampling::bilinear)),
                      detr.class_named("clock"), rgb.size());
    if (!found.empty() && found.front().score > best.front().score) best = found;
    if (best.front().score >= sure) break;
  }
  return best;
}

}  // namespace

Finder detr_finder(const HubCheckpoint& checkpoint, const Compute& compute) {
  std::shared_ptr<const Detr> detr;
  with_config_of(checkpoint.name(), [&] { detr = std::make_shared<Detr>(checkpoint, compute.device); });
  return [detr](const cv::Mat& rgb) { return detect_clocks(*detr, rgb); };
}

}  // namespace clocksmith
