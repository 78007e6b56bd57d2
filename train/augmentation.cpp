#include "train/augmentation.hpp"

#include <cmath>
#include <numbers>

#include <ATen/ATen.h>

namespace clocksmith {
namespace {

void sample_geometry(RandomStream random, double strength, Jitter& jitter) {
  const auto within = [&](double limit) { return random.within(limit * strength); };
  const double zoom =
      std::exp(within(0.22) - 0.06 * strength);  // mostly inwards: photos are often cropped tight
  const double aspect = std::exp(within(0.06));
  const double turn = within(0.04);
  const double shear = within(0.04);
  const std::array<double, 6> map{zoom * aspect,         zoom * (shear - turn), within(0.08),
                                  zoom * (shear + turn), zoom / aspect,         within(0.08)};
  std::ranges::copy(map, jitter.input_from_output.begin());
}

void sample_colour(RandomStream random, double strength, Jitter& jitter) {
  constexpr std::array<double, 3> luma{0.299, 0.587, 0.114};
  const double saturation = 1 - random.uniform() * std::min(strength, 1.0);
  const double contrast = std::exp(random.within(0.35 * strength));
  const double sign = random.chance(0.2 * strength) ? -1 : 1;  // many real dials are dark, with light hands
  const double brightness = random.within(0.1 * strength);
  for (std::size_t row = 0; row < 3; ++row) {
    const double gain = sign * contrast * std::exp(random.within(0.1 * strength));
    for (std::size_t column = 0; column < 3; ++column) {
      jitter.colour[row * 3 + column] =
          static_cast<float>(gain * ((row == column ? saturation : 0) + (1 - saturation) * luma[column]));
    }
    jitter.offset[row] = static_cast<float>(0.5 - 0.5 * gain + brightness);
  }
}

// Noise with about equal power in each octave, as natural surfaces have. Its spread is 1.
at::Tensor make_textures(int size) {
  RandomStream random = RandomStream(0).fork("textures");
  constexpr auto count = static_cast<std::int64_t>(Jitter::textures);
  at::Tensor sum = at::zeros({1, count, size, size});
  for (std::int64_t cells = size; cells >= 6; cells /= 2) {
    const at::Tensor octave = at::empty({1, count, cells, cells});
    for (float& value : std::span(octave.data_ptr<float>(), static_cast<std::size_t>(octave.numel()))) {
      value = static_cast<float>(random.within(1));
    }
    sum += at::upsample_bilinear2d(octave, {size, size}, false);
  }
  return (sum / sum.std()).view({count, -1});
}

}  // namespace

Jitter sample_jitter(RandomStream random, double strength) {
  Jitter jitter;
  sample_geometry(random.fork("geometry"), strength, jitter);
  sample_colour(random.fork("colour"), strength, jitter);
  const double unevenness = random.uniform() * 0.15 * strength;
  for (std::size_t i = 1; i < jitter.light.size(); ++i)
    jitter.light[i] = static_cast<float>(random.within(unevenness));
  const double roughness = random.uniform() * 0.03 * strength;
  for (float& weight : jitter.texture) weight = static_cast<float>(random.within(roughness));
  return jitter;
}

void turn(Jitter& jitter, Degrees angle) {
  const Point up = direction(angle);
  for (const std::size_t row : {0, 3}) {
    const Point old{jitter.input_from_output[row], jitter.input_from_output[row + 1]};
    jitter.input_from_output[row] = static_cast<float>(dot(old, {-up.y, -up.x}));
    jitter.input_from_output[row + 1] = static_cast<float>(dot(old, {up.x, -up.y}));
  }
}

void mirror(Jitter& jitter) {
  for (const std::size_t row : {0, 3}) jitter.input_from_output[row] *= -1;
}

void Augmenter::make_fields(int size, at::Device device) {
  const at::Tensor along = (at::arange(size, at::kFloat) + 0.5) * (2.0 / size) - 1;
  const at::Tensor x = along.repeat({size});
  const at::Tensor y = along.repeat_interleave(size);
  std::vector<at::Tensor> lights;
  constexpr double half_wave = std::numbers::pi / 2;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j)
      lights.push_back(((x + 1) * (i * half_wave)).cos() * ((y + 1) * (j * half_wave)).cos());
  }
  centres_ = at::stack({x, y, at::ones_like(x)}).to(device);
  lights_ = at::stack(lights).to(device);
  textures_ = make_textures(size).to(device);
}

at::Tensor Augmenter::operator()(const at::Tensor& pixels, const at::Tensor& jitters) {
  const std::int64_t batch = pixels.size(0);
  const std::int64_t size = pixels.size(1);
  if (!centres_.defined()) make_fields(static_cast<int>(size), pixels.device());
  const auto parts = jitters.split_with_sizes({6, 9, 3, Jitter::light_terms, Jitter::textures}, 1);
  const at::Tensor grid =
      parts[0].reshape({batch * 2, 3}).mm(centres_).view({batch, 2, size, size}).permute({0, 2, 3, 1});
  constexpr std::int64_t bilinear = 0;
  constexpr std::int64_t repeat_border = 1;
  const at::Tensor moved =
      at::grid_sampler_2d(pixels.to(at::kFloat).permute({0, 3, 1, 2}), grid, bilinear, repeat_border, false);
  const at::Tensor coloured = at::baddbmm(parts[2].unsqueeze(2), parts[1].reshape({batch, 3, 3}),
                                          moved.reshape({batch, 3, -1}), 1, 1.0 / 255);
  const at::Tensor lit =
      at::addcmul(parts[4].mm(textures_).unsqueeze(1), coloured, parts[3].mm(lights_).unsqueeze(1));
  return lit.clamp_(0, 1).view({batch, 3, size, size});
}

}  // namespace clocksmith
