#pragma once

#include "models/reader.hpp"

namespace clocksmith {

// A dial's upright frame has its centre and its shape, but has the image's up as its up, and is never
// mirrored. An orientation says where the twelve is in that frame: codes 0 to 59 are so many minutes
// clockwise, and codes 60 to 119 are the same for a dial that is seen in a mirror.

inline constexpr std::int64_t orientation_count = 120;

/// What the true landmarks say in the upright frame.
struct UprightTruth {
  at::Tensor landmarks;  // of that frame, as rows of Landmarks
  at::Tensor twelve;     // [batch]: in minutes clockwise, from -30 to 30
  at::Tensor flipped;    // [batch]: 0 or 1
};

UprightTruth upright_truth(const at::Tensor& landmarks);

/// [batch, 3, 3]: the maps from dial space to the upright frame, for orientations as [batch].
at::Tensor upright_from_dial(const at::Tensor& orientations);

/// How dials stand, before their faces are looked at.
struct OrientationPrior {
  double lean;     // degrees: the spread of those that are about upright
  double leaning;  // the share that has three times that spread
  double turned;   // the share at any angle
  double flipped;

  /// As [batch, orientation_count]. `loose` is [batch, 1]: a further share at any angle.
  at::Tensor log_probs(const at::Tensor& loose) const;
};

/// Scores in the upright frame. A time and an orientation have the sum of three of them.
struct OrientedScores {
  at::Tensor hour;    // [batch, 720]: the hour hand points this way
  at::Tensor minute;  // [batch, 60]
  at::Tensor twelve;  // [batch, orientation_count]

  /// The scores that the mirror image should have.
  OrientedScores mirrored() const;

  /// [batch, k, orientation_count], for times as [batch, k].
  at::Tensor joint(const at::Tensor& times) const;

  /// [batch, 1]: the log-sum-exp of `joint` over all times and orientations.
  at::Tensor total() const;
};

}  // namespace clocksmith
