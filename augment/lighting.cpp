#include "augment/lighting.hpp"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "augment/effects.hpp"

namespace clocksmith {
namespace {

std::uint8_t byte(double value) {
  return static_cast<std::uint8_t>(std::clamp(value + 0.5, 0.0, 255.0));
}

// 1 at 0, falling smoothly to 0 at 1.
double fade(double distance) {
  const double t = std::clamp(distance, 0.0, 1.0);
  return 1 - t * t * (3 - 2 * t);
}

// The light changes slowly, so it is worked out on a coarse grid: the gain, where 128 is 1, and the glare.
cv::Mat light_field(const Lighting& light, cv::Size size, const Homography& frame_from_image) {
  const int cells = std::clamp(size.width / 4, 8, 32);
  cv::Mat_<cv::Vec2b> coarse(cells, cells);
  for (int y = 0; y < cells; ++y) {
    for (int x = 0; x < cells; ++x) {
      const Point p = frame_from_image({(x + 0.5) * size.width / cells, (y + 0.5) * size.height / cells});
      const Point offset = (p - light.middle) * (1 / light.radius);
      const double near = fade((length(offset) - 0.9) / (light.falloff_end - 0.9));
      const double gain =
          std::clamp(1 + dot(offset, light.slope), 0.45, 1.3) * (1 - light.falloff * (1 - near));
      double glare = 0;
      for (const Glow& glow : light.glare)
        glare += glow.strength * fade(length(p - glow.centre) / glow.radius);
      coarse(y, x) = {byte(128 * gain), byte(255 * std::min(glare, 0.85))};
    }
  }
  cv::Mat field;
  cv::resize(coarse, field, size, 0, 0, cv::INTER_LINEAR);
  return field;
}

}  // namespace

cv::Mat apply_lighting(const Lighting& lighting, const cv::Mat& drawn, const Homography& image_from_frame) {
  // For each channel, from twice the lit value to the value in the picture.
  std::array<std::array<std::uint8_t, 512>, 3> tones{};
  const std::array gains{lighting.gain.r, lighting.gain.g, lighting.gain.b};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    for (std::size_t level = 0; level < 512; ++level) {
      const double value = std::min(1.0, static_cast<double>(level) / 255 * gains[channel]);
      const double curved = value + lighting.curve * value * (1 - value);
      tones[channel][level] = byte(255 * (lighting.haze + (1 - lighting.haze) * curved));
    }
  }
  const cv::Mat field = light_field(lighting, drawn.size(), image_from_frame.inverse());
  const auto colour = static_cast<int>(lighting.saturation * 256);
  cv::Mat rgb(drawn.size(), CV_8UC3);
  const std::uint8_t* in = drawn.data;
  const std::uint8_t* light = field.data;
  for (std::uint8_t* out = rgb.data; out != rgb.dataend; in += 4, light += 2, out += 3) {
    const int gain = light[0];
    const int glare = light[1];
    const auto lit = [&](std::size_t c) {
      return int{tones[c][static_cast<std::size_t>((in[c] * gain) >> 7)]};
    };
    const std::array values{lit(0), lit(1), lit(2)};
    const int grey = ((values[0] + 2 * values[1] + values[2]) >> 2) * (256 - colour);
    const auto shown = [&](int value) {
      return static_cast<std::uint8_t>((((grey + value * colour) >> 8) * (256 - glare) + 255 * glare) >> 8);
    };
    out[0] = shown(values[0]);
    out[1] = shown(values[1]);
    out[2] = shown(values[2]);
  }
  return rgb;
}

void apply_optics(const Damage& damage, cv::Mat& rgb, cv::Size2d frame, RandomStream random) {
  const cv::Size smear(box_width(damage.shake.x * frame.width), box_width(damage.shake.y * frame.height));
  if (smear.area() > 1) cv::blur(rgb, rgb, smear, {-1, -1}, cv::BORDER_REPLICATE);
  if (const double spread = damage.blur * frame.width; spread > 0.3) {
    const int width = box_width(4 * spread + 2);
    cv::GaussianBlur(rgb, rgb, {width, width}, spread, damage.blur * frame.height, cv::BORDER_REPLICATE);
  }
  // Noise and the halo of sharpening are a pixel wide, so they fade as a picture is shrunk.
  const double kept = damage.resolution > 0 ? std::min(1.0, frame.width / damage.resolution) : 1;
  if (damage.sharpen && kept > 0.5) {
    cv::Mat soft;
    cv::GaussianBlur(rgb, soft, {3, 3}, 0, 0, cv::BORDER_REPLICATE);
    rgb = cv::Mat(rgb + cv::Mat(rgb - soft)) - cv::Mat(soft - rgb);
  }
  if (damage.noise * kept >= 1) add_noise(rgb, damage.noise * kept, random);
}

}  // namespace clocksmith
