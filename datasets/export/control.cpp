#include <opencv2/imgproc.hpp>

#include "core/text.hpp"
#include "datasets/export/writer.hpp"
#include "datasets/image.hpp"
#include "datasets/renderer.hpp"

namespace clocksmith {
namespace {

constexpr Rgb black{0, 0, 0};
constexpr Rgb white{1, 1, 1};

// The clock's shapes alone, in greys that stand well apart whatever its own colours were.
Scene in_plain_greys(Clock clock) {
  clock.stray_lines.clear();
  clock.background = clock.face_colour = white;
  clock.case_colour = clock.ticks.colour = {0.5, 0.5, 0.5};
  if (clock.numerals) clock.numerals->colour = clock.ticks.colour;
  clock.hub_colour = black;
  for (Hand* hand : {&clock.hour_hand, &clock.minute_hand, clock.second_hand ? &*clock.second_hand : nullptr,
                     clock.alarm_hand ? &*clock.alarm_hand : nullptr}) {
    if (hand == nullptr) continue;
    hand->colour = black;
    hand->shadow.reset();
  }
  return {clock};
}

Scene hands_alone(const Clock& clock) {
  Clock hands{.frame_from_dial = clock.frame_from_dial,
              .hour_hand = clock.hour_hand,
              .minute_hand = clock.minute_hand};
  for (Hand* hand : {&hands.hour_hand, &hands.minute_hand}) {
    hand->colour = white;
    hand->shadow.reset();
  }
  return {hands};
}

// It leaves out the time, which a diffusion model would try to write on the dial.
std::string caption(const Record& record) {
  const std::string numerals = record.tag("numerals");
  std::string text = strf("a photo of a {} analog clock with ", record.tag("face"));
  text += numerals == "none" ? "no numerals" : strf("{} numerals", numerals == "roman" ? "Roman" : "Arabic");
  return text + (record.tag("second_hand") == "yes" ? " and a second hand" : "");
}

class ControlWriter final : public Writer {
 public:
  explicit ControlWriter(const fs::path& folder) : files_(folder, "{}.jsonl") {}

  void add(const Item& item) override {
    files_.add(item.record.split, {{"id", item.key},
                                   {"image", item.file},
                                   {"conditioning_image", strf("edges/{}.png", item.key)},
                                   {"mask", strf("masks/{}.png", item.key)},
                                   {"text", caption(item.record)}});
  }

  void finish() override { files_.finish(); }

 private:
  SplitFiles files_;
};

}  // namespace

std::unique_ptr<Writer> control_writer(const fs::path& folder) {
  make_folder(folder / "edges");
  make_folder(folder / "masks");
  return std::make_unique<ControlWriter>(folder);
}

void write_control_images(const Renderer& renderer, std::size_t index, const std::string& key,
                          const fs::path& folder) {
  const auto grey = [&](const Scene& scene) {
    cv::Mat plane;
    cv::extractChannel(renderer.view(scene, {Framing::whole, static_cast<int>(renderer.settings().size)}),
                       plane, 0);
    return plane;
  };
  const Clock clock = renderer.scene(index).clock;
  cv::Mat edges;
  cv::Canny(grey(in_plain_greys(clock)), edges, 80, 160);
  write_loose_file(folder / "edges" / (key + ".png"), encode_png(edges));
  write_loose_file(folder / "masks" / (key + ".png"), encode_png(grey(hands_alone(clock)) > 100));
}

}  // namespace clocksmith
