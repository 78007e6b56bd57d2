#include "inference/locator.hpp"

#include <map>
#include <ranges>
#include <regex>

#include "core/cache_file.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "datasets/subset.hpp"
#include "inference/model_folder.hpp"

namespace clocksmith {
namespace {

constexpr std::string_view detr_name = "hf:facebook/detr-resnet-50";

std::string named(Framing view, const std::string& detector) {
  return detector.empty() ? std::string(view == Framing::locate ? detr_name : shipped_detector) : detector;
}

bool lacks_box(const Dataset& data, std::size_t index) {
  return !data.draw(index) && !data.label(index).box;
}

// Calls `found` with each index in turn and the clocks of that image.
void search(const Dataset& data, Indices indices, const std::string& detector, const Compute& compute,
            const std::function<void(std::size_t index, const std::vector<Detection>&)>& found) {
  if (indices.empty()) return;
  const Finder find = open_finder(detector, compute);
  Progress progress("locate", std::ssize(indices));
  // Large photos are decoded a few at a time.
  for_each_block(indices.size(), 8, [&](Indices block) {
    const Indices some = indices.subspan(block.front(), block.size());
    std::vector<cv::Mat> pictures(some.size());
    data.read_views(some, {Framing::whole, 0}, [&](std::size_t i, const cv::Mat& rgb) { pictures[i] = rgb; });
    for (std::size_t i = 0; i < some.size(); ++i) {
      found(some[i], find(pictures[i]));
      progress.advance(1);
    }
  });
}

LocatedData boxed(const DatasetPtr& data, Framing view, const std::string& detector,
                  std::vector<std::optional<Detection>> detections) {
  std::vector<std::optional<Box>> boxes;
  for (const std::optional<Detection>& found : detections) {
    const Box box = found ? found->box : data->label(boxes.size()).box.value_or(Box());
    boxes.push_back(box.empty() ? std::nullopt : std::optional(box));
  }
  return {with_boxes(data, std::move(boxes)), view, std::move(detections),
          !is_own_model(named(view, detector))};
}

bool is_from_coco(const Dataset& data) {
  const std::regex coco_name(R"((^|\D)000000\d{6}\.jpg$)");
  for (std::size_t i = 0; i < data.size() && !is_rendered(data); ++i) {
    const Record record = data.record(i);
    if (lower(record.tag("source") + record.id).contains("coco") || std::regex_search(record.id, coco_name))
      return true;
  }
  return false;
}

}  // namespace

Field detector_field(std::string& detector) {
  return text_field("detector", detector,
                    strf("what finds the clock; by default {} for --view auto, and {} for locate",
                         shipped_detector, detr_name));
}

std::string detector_key(Framing view, const std::string& detector) {
  return finder_key(named(view, detector));
}

std::size_t LocatedData::misses() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(detections, [](const auto& found) { return found && found->box.empty(); }));
}

void LocatedData::weigh(std::vector<Prediction>& predictions) const {
  for (std::size_t i = 0; i < detections.size() && view == Framing::automatic; ++i) {
    const auto& found = detections[i];
    if (!found) continue;
    if (found->box.empty()) {
      // A finder misses some clocks outright, however sure it is.
      predictions[i] = {Answer::no_clock(), std::min(0.85F, 1 - found->score)};
    } else if (predictions[i].answer.time()) {
      predictions[i].confidence *= found->score;
    }
  }
}

Json LocatedData::description() const {
  Json described{{"view", name_of(view)}};
  if (uses_detector(view))
    described.update(
        {{"not_located", misses()}, {"detector_may_have_seen", trained_on_coco && is_from_coco(*data)}});
  return described;
}

bool lacks_boxes(const Dataset& data) {
  return std::ranges::any_of(index_range(0, data.size()), [&](std::size_t i) { return lacks_box(data, i); });
}

LocatedData located(const DatasetPtr& data, Framing view, const std::string& detector,
                    const Compute& compute) {
  if (!uses_detector(view)) return {data, view};
  std::vector<std::size_t> wanted = index_range(0, data->size());
  if (view == Framing::automatic) std::erase_if(wanted, [&](std::size_t i) { return !lacks_box(*data, i); });
  if (wanted.empty()) return {data, view};

  const std::string weights = detector_key(view, detector);
  const std::vector<std::uint64_t> checksums = data->checksums(wanted);
  std::vector<std::optional<Detection>> detections(data->size());
  std::map<std::size_t, CacheFile> missing;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const CacheFile file("boxes", Digest().add(weights).add_value(checksums[i]).text());
    if (file.load({reinterpret_cast<char*>(&detections[wanted[i]].emplace()), sizeof(Detection)})) continue;
    missing.emplace(wanted[i], file);
  }
  search(*data, std::ranges::to<std::vector>(std::views::keys(missing)), named(view, detector), compute,
         [&](std::size_t index, const std::vector<Detection>& clocks) {
           detections[index] = clocks.front();
           missing.at(index).store(bytes_of(std::span(clocks).first(1)));
         });
  LocatedData result = boxed(data, view, detector, std::move(detections));
  if (view == Framing::locate && result.misses() > 0)
    log_info(
        strf("No clock was found in {} of {} images, which are read whole.", result.misses(), data->size()));
  return result;
}

LocatedData each_clock(const DatasetPtr& data, Framing view, const std::string& detector,
                       const Compute& compute) {
  std::vector<std::size_t> images;
  std::vector<std::optional<Detection>> detections;
  search(*data, index_range(0, data->size()), named(view, detector), compute,
         [&](std::size_t index, const std::vector<Detection>& clocks) {
           images.insert(images.end(), clocks.size(), index);
           detections.insert(detections.end(), clocks.begin(), clocks.end());
         });
  return boxed(select(data, std::move(images)), view, detector, std::move(detections));
}

Splits located(Splits splits, Framing view, const std::string& detector, const Compute& compute) {
  for (DatasetPtr* part : {&splits.train, &splits.validation}) {
    if (!is_rendered(**part)) *part = located(*part, view, detector, compute).data;
  }
  return splits;
}

}  // namespace clocksmith
