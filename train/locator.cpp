#include "train/locator.hpp"

#include <regex>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "datasets/cache_file.hpp"
#include "datasets/image.hpp"
#include "datasets/subset.hpp"
#include "models/pretrained/detr.hpp"

namespace clocksmith {
namespace {

// Raise this with any change to what is found.
constexpr int locator_logic = 1;

// The detector looks at the picture with each of these shorter sides in turn, until it is sure of a clock.
constexpr std::array<double, 2> looks{400, 800};
constexpr float sure = 0.9F;
constexpr float least_score = 0.3F;

Published open_detector(const std::string& name) {
  try {
    return Published(name.empty() ? std::string(usual_detector) : name);
  } catch (const InputError& error) {
    throw InputError(
        strf("--view locate needs its detector: {} Or pass --view whole, or give a copy with --detector DIR.",
             error.what()));
  }
}

// Of the boxes that the detector is about as sure of as its best, the largest.
Sighting most_prominent(const Detr::Found& found, std::int64_t clock_class, cv::Size size) {
  const at::Tensor chances = found.logits.softmax(1).select(1, clock_class);
  const auto scores = chances.accessor<float, 1>();
  const auto boxes = found.boxes.accessor<float, 2>();
  const float floor = std::max(least_score, chances.max().item<float>() - 0.05F);
  Sighting best;
  for (std::int64_t i = 0; i < scores.size(0); ++i) {
    const Box box =
        Box{boxes[i][0] - boxes[i][2] / 2, boxes[i][1] - boxes[i][3] / 2, boxes[i][2], boxes[i][3]}
            .moved(Homography::scaling(size.width, size.height))
            .clamped(size.width, size.height);
    if (scores[i] >= floor && box.width * box.height > best.box.width * best.box.height)
      best = {box, scores[i]};
  }
  return best;
}

Sighting look_for_clock(const Detr& detr, const cv::Mat& rgb) {
  const at::Tensor picture = at::from_blob(rgb.data, {rgb.rows, rgb.cols, 3}, at::kByte);
  Sighting best;
  for (const double shorter : looks) {
    const double scale =
        shorter / std::max<double>(std::min(rgb.rows, rgb.cols), 0.6 * std::max(rgb.rows, rgb.cols));
    const auto scaled = [&](int side) { return std::max<std::int64_t>(1, std::llround(side * scale)); };
    const Sighting found =
        most_prominent(detr(resample(picture, scaled(rgb.rows), scaled(rgb.cols), Resampling::bilinear)),
                       detr.class_named("clock"), rgb.size());
    if (found.score > best.score) best = found;
    if (best.score >= sure) break;
  }
  return best;
}

bool is_from_coco(const Dataset& data) {
  const std::regex coco_name(R"((^|\D)000000\d{6}\.jpg$)");
  for (std::size_t i = 0; i < data.size() && !is_rendered(data); ++i) {
    const Record record = data.record(i);
    if (lower(record.tag("source") + record.id).find("coco") != std::string::npos ||
        std::regex_search(record.id, coco_name))
      return true;
  }
  return false;
}

}  // namespace

Field detector_field(std::string& detector) {
  return text_field("detector", detector, strf("the DETR model of --view locate, if not {}", usual_detector));
}

std::string detector_key(const std::string& detector) {
  return Digest().add(open_detector(detector).checksum()).add_value(locator_logic).text();
}

std::vector<Sighting> find_clocks(const Dataset& data, const std::string& detector, const Compute& compute) {
  const std::string weights = detector_key(detector);
  std::vector<Sighting> sightings(data.size());
  std::vector<CacheFile> files;
  std::vector<std::size_t> missing;
  for (const std::uint64_t checksum : data.checksums(index_range(0, data.size()))) {
    const std::size_t index = files.size();
    files.emplace_back("boxes", Digest().add(weights).add_value(checksum).text());
    if (!files.back().load({reinterpret_cast<char*>(&sightings[index]), sizeof(Sighting)}))
      missing.push_back(index);
  }
  if (missing.empty()) return sightings;

  const Published model = open_detector(detector);
  std::optional<Detr> detr;
  with_config_of(model.name(), [&] { detr.emplace(model, compute.device); });
  Progress progress("locate", std::ssize(missing));
  // Large photos are decoded a few at a time.
  for_each_block(missing.size(), 8, [&](Indices block) {
    const Indices indices = Indices(missing).subspan(block.front(), block.size());
    std::vector<cv::Mat> pictures(indices.size());
    data.read_views(indices, {Framing::whole, 0},
                    [&](std::size_t i, const cv::Mat& rgb) { pictures[i] = rgb; });
    for (std::size_t i = 0; i < indices.size() && detr; ++i) {
      Sighting& sighting = sightings[indices[i]] = look_for_clock(*detr, pictures[i]);
      files[indices[i]].store(bytes_of(std::span(&sighting, 1)));
      progress.advance(1);
    }
  });
  return sightings;
}

std::size_t Framed::fallbacks() const {
  return static_cast<std::size_t>(std::ranges::count(sightings, 0, &Sighting::score));
}

Json Framed::description(Framing view) const {
  Json described{{"view", name_of(view)}};
  if (view == Framing::locate)
    described.update({{"not_located", fallbacks()}, {"detector_may_have_seen", is_from_coco(*data)}});
  return described;
}

Framed framed(const DatasetPtr& data, Framing view, const std::string& detector, const Compute& compute) {
  if (view != Framing::locate || data->size() == 0) return {data};
  Framed result{data, find_clocks(*data, detector, compute)};
  std::vector<std::optional<Box>> boxes;
  boxes.reserve(result.sightings.size());
  for (const auto& [box, score] : result.sightings)
    boxes.push_back(score > 0 ? std::optional(box) : std::nullopt);
  result.data = with_boxes(data, std::move(boxes));
  if (result.fallbacks() > 0)
    log_info(strf("No clock was found in {} of {} images, which are read whole.", result.fallbacks(),
                  data->size()));
  return result;
}

Splits framed(Splits splits, Framing view, const std::string& detector, const Compute& compute) {
  for (DatasetPtr* part : {&splits.train, &splits.validation}) {
    if (!is_rendered(**part)) *part = framed(*part, view, detector, compute).data;
  }
  return splits;
}

void suggest_locating(const Dataset& data, View view) {
  if (view.framing != Framing::box || view.size == 0 || is_rendered(data)) return;
  std::vector<std::size_t> probes;
  for (std::size_t i = 0; i < data.size(); i += 1 + data.size() / 8) {
    if (!data.label(i).box) probes.push_back(i);
  }
  std::atomic<bool> large = false;
  data.read_images(probes, [&](std::size_t i, std::string_view bytes) {
    try {
      if (stored_size(bytes).area() >= 400 * 300) large = true;
    } catch (const BadImage& fault) {
      data.refuse_image(probes[i], fault);
    }
  });
  if (large)
    log_info(
        strf("Large photos without a box are shrunk to {} px. If the clock is a small part of them, pass "
             "--view locate.",
             view.size));
}

}  // namespace clocksmith
