#include "augment/effects.hpp"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

namespace clocksmith {

int box_width(double pixels) {
  return 1 + 2 * static_cast<int>(pixels / 2);
}

// Each row takes its noise from a random place in one table, which is far cheaper than a draw a pixel.
void add_noise(cv::Mat& image, double amplitude, RandomStream random) {
  constexpr std::size_t starts = 1U << 15U;
  constexpr std::size_t run = 1U << 12U;
  static const auto table = [] {
    std::vector<std::int8_t> values(starts + run);
    RandomStream stream(0);
    for (auto& value : values) value = static_cast<std::int8_t>(stream.integer(-127, 127));
    return values;
  }();
  const auto factor = static_cast<std::int16_t>(std::lround(amplitude * 2));
  const std::size_t row_bytes = static_cast<std::size_t>(image.cols) * image.elemSize();
  for (int y = 0; y < image.rows; ++y) {
    for (std::size_t x = 0; x < row_bytes; x += run) {
      std::uint8_t* __restrict pixels = image.ptr(y) + x;
      const std::int8_t* __restrict noise = &table[random.below(starts)];
      const std::size_t count = std::min(run, row_bytes - x);
      for (std::size_t i = 0; i < count; ++i) {
        const auto change =
            static_cast<std::int16_t>(static_cast<std::int16_t>(noise[i] * factor + 128) >> 8);
        pixels[i] = static_cast<std::uint8_t>(
            std::clamp<std::int16_t>(static_cast<std::int16_t>(pixels[i] + change), 0, 255));
      }
    }
  }
}

Fields fields_of(EffectStyle& style) {
  return {range_field("gain", style.gain, {0, 4}),
          chance_field("blur_chance", style.blur_chance),
          range_field("blur", style.blur, {0, 0.1}),
          chance_field("noise_chance", style.noise_chance),
          range_field("noise", style.noise, {0, 100}),
          chance_field("downscale_chance", style.downscale_chance),
          range_field("resolution", style.resolution, {16, 4096})};
}

Effects sample_effects(const EffectStyle& style, RandomStream random) {
  const auto sometimes = [&](double chance, Range range) {
    const double value = random.uniform(range);
    return random.chance(chance) ? value : 0;
  };
  return {.gain = {random.uniform(style.gain), random.uniform(style.gain), random.uniform(style.gain)},
          .blur = sometimes(style.blur_chance, style.blur),
          .noise = sometimes(style.noise_chance, style.noise),
          .resolution = sometimes(style.downscale_chance, style.resolution),
          .noise_seed = random.bits()};
}

Tags effect_tags(const Effects& effects) {
  return {{"blur", yes_no(effects.blur > 0)},
          {"noise", yes_no(effects.noise > 0)},
          {"downscaled", yes_no(effects.resolution > 0)}};
}

cv::Size drawing_size(double resolution, cv::Size size, cv::Size2d frame) {
  if (resolution <= 0) return size;
  const auto reduced = [&](int pixels, double across_frame) {
    // Even, so that it halves exactly.
    return std::clamp(2 * static_cast<int>(std::lround(pixels * resolution / across_frame / 2)), 1, pixels);
  };
  return {reduced(size.width, frame.width), reduced(size.height, frame.height)};
}

bool hides_aliasing(const Effects& effects, cv::Size2d frame) {
  const double across =
      std::min({frame.width, frame.height, effects.resolution > 0 ? effects.resolution : frame.width});
  return box_width(effects.blur * across) >= 5;
}

cv::Mat apply_effects(const Effects& effects, cv::Mat drawn, cv::Size size, cv::Size2d frame) {
  const cv::Size2d drawn_frame(frame.width * drawn.cols / size.width,
                               frame.height * drawn.rows / size.height);
  const cv::Size box(box_width(effects.blur * drawn_frame.width),
                     box_width(effects.blur * drawn_frame.height));
  if (box.area() > 1) cv::blur(drawn, drawn, box, {-1, -1}, cv::BORDER_REPLICATE);
  // Noise averages out as an image shrinks.
  constexpr double full_noise_pixels = 224;
  if (effects.noise > 0) {
    add_noise(drawn, effects.noise * std::min(1.0, drawn_frame.width / full_noise_pixels),
              RandomStream(effects.noise_seed));
  }
  if (drawn.size() == size) return drawn;
  cv::Mat enlarged;
  cv::resize(drawn, enlarged, size, 0, 0, cv::INTER_LINEAR);
  return enlarged;
}

std::array<cv::Mat, 3> apply_effects_to_planes(Effects effects, const cv::Mat& drawn, cv::Size size) {
  std::array<cv::Mat, 4> channels;
  cv::split(drawn, channels.data());
  // Independent noise in red, green and blue comes to about two thirds as much in each of Y, Cb and Cr.
  effects.noise *= 2.0 / 3;
  std::array<cv::Mat, 3> planes{apply_effects(effects, channels[0], size, size)};
  for (std::size_t i = 1; i < planes.size(); ++i) {
    cv::Mat halved;
    cv::resize(channels[i], halved, drawn.size() / 2, 0, 0, cv::INTER_LINEAR);
    ++effects.noise_seed;
    planes[i] = apply_effects(effects, halved, size / 2, size / 2);
  }
  return planes;
}

}  // namespace clocksmith
