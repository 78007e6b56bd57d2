#pragma once

#include "models/safetensors.hpp"
#include "train/settings.hpp"

namespace clocksmith {

/// The rate for a step, counted from 0: a linear rise, and then half a cosine down towards 0.
double learning_rate(const TrainSettings& settings, std::int64_t step);

std::int64_t step_count(const TrainSettings& settings);

/// AdamW as one fused kernel a group. The rate and the step count live on the device, so a step never waits
/// for the host and can be part of a CUDA graph.
class AdamW {
 public:
  /// Vectors, which are biases and normalisation scales, get no decay.
  AdamW(const NamedTensors& parameters, double weight_decay);

  void set_rate(double rate) const { rate_.fill_(rate); }

  /// Uses up the gradients. Parameters that have none are left alone.
  void step();

  /// The moments and the step count, sharing their memory.
  NamedTensors state() const;

 private:
  struct Slot {
    std::string name;
    at::Tensor parameter, mean, square;
  };
  struct Group {
    double weight_decay;
    std::vector<Slot> slots;
  };

  std::array<Group, 2> groups_;
  at::Tensor rate_, steps_;
};

}  // namespace clocksmith
