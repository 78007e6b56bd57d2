#include "datasets/scenes.hpp"

#include <opencv2/imgproc.hpp>

#include "augment/lighting.hpp"
#include "datasets/jpeg.hpp"
#include "render/draw.hpp"
#include "render/sample.hpp"
#include "render/wild/parts.hpp"
#include "render/wild/sample.hpp"

namespace clocksmith {
namespace {

constexpr Rgb black{0, 0, 0};
constexpr Rgb grey{0.5, 0.5, 0.5};
constexpr Rgb white{1, 1, 1};

// Pixels to draw on: fewer than the output's, where the camera had fewer.
struct Sheet {
  cv::Mat pixels;
  Homography from_frame;

  Sheet(double resolution, const Homography& output_from_frame, cv::Size size)
      : pixels(drawing_size(resolution, size, span_of(output_from_frame)), CV_8UC4),
        from_frame(Homography::scaling(1.0 * pixels.cols / size.width, 1.0 * pixels.rows / size.height) *
                   output_from_frame) {}

  static cv::Size2d span_of(const Homography& from_frame) { return {from_frame.m[0], from_frame.m[4]}; }
  Pixels bytes() const { return {pixels.data, pixels.cols, pixels.rows}; }
};

cv::Mat paint(const FlatScene& scene, const Preset& preset, const Homography& output_from_frame,
              cv::Size size, bool ycbcr) {
  const Sheet sheet(scene.effects.resolution, output_from_frame, size);
  Canvas canvas(
      sheet.bytes(), sheet.from_frame * scene.clock.frame_from_dial,
      {scene.effects.gain, ycbcr, !hides_aliasing(scene.effects, Sheet::span_of(output_from_frame))});
  draw_clock(scene.clock, preset.fonts, canvas);
  return sheet.pixels;
}

cv::Mat photograph(const WildScene& scene, const Preset& preset, const Homography& output_from_frame,
                   cv::Size size) {
  const Damage& damage = scene.damage;
  Sheet sheet(damage.resolution, output_from_frame, size);
  if (scene.photo && preset.backgrounds)
    preset.backgrounds->paint(sheet.pixels, sheet.from_frame, scene.detail.fork("photo"));
  Brush brush(sheet.bytes(), sheet.from_frame, preset.fonts);
  draw_wild_scene(scene, brush);
  cv::Mat rgb = apply_lighting(scene.lighting, sheet.pixels, sheet.from_frame);
  const cv::Size2d frame = Sheet::span_of(sheet.from_frame);
  apply_optics(damage, rgb, frame, scene.detail.fork("noise"));
  // A JPEG's blocks vanish in a picture of under half its size.
  if (damage.jpeg_quality > 0 && 2 * frame.width > damage.resolution)
    rgb = decode_jpeg(encode_jpeg(rgb, damage.jpeg_quality), 1);
  if (rgb.size() != size) cv::resize(rgb, rgb, size, 0, 0, cv::INTER_LINEAR);
  return rgb;
}

cv::Mat first_channel(const cv::Mat& image) {
  cv::Mat plane;
  cv::extractChannel(image, plane, 0);
  return plane;
}

Guides flat_guides(Clock clock, const Preset& preset, int size) {
  const auto drawn = [&](const Clock& shown) {
    return first_channel(paint({shown}, preset, Homography::scaling(size, size), {size, size}, false));
  };
  clock.stray_lines.clear();
  clock.background = clock.face_colour = white;
  clock.case_colour = clock.ticks.colour = grey;
  if (clock.numerals) clock.numerals->colour = grey;
  clock.hub_colour = black;
  for (Hand* hand : {&clock.hour_hand, &clock.minute_hand, clock.second_hand ? &*clock.second_hand : nullptr,
                     clock.alarm_hand ? &*clock.alarm_hand : nullptr}) {
    if (hand == nullptr) continue;
    hand->colour = black;
    hand->shadow.reset();
  }
  Clock hands{.frame_from_dial = clock.frame_from_dial,
              .hour_hand = clock.hour_hand,
              .minute_hand = clock.minute_hand};
  hands.hour_hand.colour = hands.minute_hand.colour = white;
  return {drawn(clock), drawn(hands)};
}

Guides wild_guides(std::optional<WildClock> clock, const Preset& preset, int size) {
  const Sheet sheet(0, Homography::scaling(size, size), {size, size});
  Brush brush(sheet.bytes(), sheet.from_frame, preset.fonts);
  brush.clear(black);
  if (clock) draw_bare_hands(*clock, white, brush);
  const cv::Mat hands = first_channel(sheet.pixels);
  brush.clear(white);
  if (clock) {
    clock->dial = {.rim = clock->dial.rim, .numerals = clock->dial.numerals, .face = white, .ink = grey};
    clock->case_colour = grey;
    draw_dial(*clock, brush);
    draw_bezel(*clock, brush);
    draw_bare_hands(*clock, black, brush);
  }
  return {first_channel(sheet.pixels), hands};
}

}  // namespace

Scene sample_scene(const Preset& preset, ClockTime time, const RandomStream& random) {
  if (preset.wild) return sample_wild_scene(*preset.wild, time, random);
  return FlatScene{sample_clock(preset.style, time, random),
                   sample_effects(preset.effects, random.fork("effects"))};
}

std::optional<Subject> subject_of(const Scene& scene, cv::Size size) {
  const Homography image_from_frame = Homography::scaling(size.width, size.height);
  if (const auto* flat = std::get_if<FlatScene>(&scene)) {
    const Clock& clock = flat->clock;
    return Subject{
        {clock.time, clock.frame_from_dial, clock.hour_hand, clock.minute_hand},
        bounding_box(clock, image_from_frame * clock.frame_from_dial).clamped(size.width, size.height)};
  }
  const auto& wild = std::get<WildScene>(scene);
  if (!wild.clock) return std::nullopt;
  return Subject{wild.clock->movement, wild.box.moved(image_from_frame).clamped(size.width, size.height)};
}

Tags clock_tags(const Scene& scene) {
  const auto* flat = std::get_if<FlatScene>(&scene);
  return flat != nullptr ? style_tags(flat->clock) : wild_tags(std::get<WildScene>(scene));
}

Tags tags_of(const Scene& scene) {
  Tags tags = clock_tags(scene);
  if (const auto* flat = std::get_if<FlatScene>(&scene))
    std::ranges::move(effect_tags(flat->effects), std::back_inserter(tags));
  return tags;
}

cv::Mat picture_of(const Scene& scene, const Preset& preset, const Homography& output_from_frame,
                   cv::Size size) {
  const auto* flat = std::get_if<FlatScene>(&scene);
  if (flat == nullptr) return photograph(std::get<WildScene>(scene), preset, output_from_frame, size);
  cv::Mat rgb;
  cv::cvtColor(apply_effects(flat->effects, paint(*flat, preset, output_from_frame, size, false), size,
                             Sheet::span_of(output_from_frame)),
               rgb, cv::COLOR_RGBA2RGB);
  return rgb;
}

std::string jpeg_of(const Scene& scene, const Preset& preset, int size, int quality) {
  const Homography image_from_frame = Homography::scaling(size, size);
  const auto* flat = std::get_if<FlatScene>(&scene);
  if (flat == nullptr) return encode_jpeg(picture_of(scene, preset, image_from_frame, {size, size}), quality);
  const cv::Size even(size + size % 2, size + size % 2);
  const cv::Mat drawn = paint(*flat, preset, image_from_frame, even, true);
  return encode_jpeg(apply_effects_to_planes(flat->effects, drawn, even), {size, size}, quality);
}

Guides guides_of(const Scene& scene, const Preset& preset, int size) {
  const auto* flat = std::get_if<FlatScene>(&scene);
  return flat != nullptr ? flat_guides(flat->clock, preset, size)
                         : wild_guides(std::get<WildScene>(scene).clock, preset, size);
}

}  // namespace clocksmith
