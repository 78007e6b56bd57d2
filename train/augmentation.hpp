#pragma once

#include <array>

#include <ATen/core/Tensor.h>

#include "core/geometry.hpp"
#include "core/random.hpp"

namespace clocksmith {

/// The training-time changes to one image. They are drawn on the host from a keyed stream, so an example has
/// the same pixels on every device and in every pass. None changes the time that the image shows; keypoints
/// move by the inverse of `input_from_output`.
struct Jitter {
  static constexpr std::size_t light_terms = 9;
  static constexpr std::size_t textures = 16;

  std::array<float, 6> input_from_output{1, 0, 0, 0, 1, 0};  // 2 × 3, with the image spanning [-1, 1]²
  std::array<float, 9> colour{1, 0, 0, 0, 1, 0, 0, 0, 1};    // 3 × 3 on RGB
  std::array<float, 3> offset{};
  std::array<float, light_terms> light{1};  // weights of smooth fields that multiply the image
  std::array<float, textures> texture{};    // weights of rough fields that are added to it
};

inline constexpr std::int64_t jitter_width = sizeof(Jitter) / sizeof(float);

/// Zoom, shift, turn and shear; colour, contrast and inversion; uneven light; texture. `strength` scales them
/// all, from none at 0 to the usual at 1.
Jitter sample_jitter(RandomStream random, double strength);

/// Makes it turn the image as well.
void turn(Jitter& jitter, Degrees angle);

/// Makes it exchange left and right as well.
void mirror(Jitter& jitter);

/// Applies jitters to a whole batch, with the same tensor operations on every device.
class Augmenter {
 public:
  /// `pixels` is uint8 [batch, size, size, 3] and `jitters` is [batch, jitter_width]. Returns a reader's
  /// input. Every call must have the size and the device of the first.
  at::Tensor operator()(const at::Tensor& pixels, const at::Tensor& jitters);

 private:
  void make_fields(int size, at::Device device);

  at::Tensor centres_;   // [3, size²]: x, y and 1
  at::Tensor lights_;    // [light_terms, size²]
  at::Tensor textures_;  // [textures, size²]
};

}  // namespace clocksmith
