#pragma once

#include "models/layers.hpp"
#include "models/reader.hpp"

namespace clocksmith {

/// Says the hour, or NO CLOCK, and then the minute given that hour. Its calls are those of Reader.
class TimeDecoder : public torch::nn::Module {
 public:
  TimeDecoder(std::int64_t width, std::int64_t harmonics, at::Generator& generator);

  at::Tensor log_probs(const at::Tensor& state, const at::Tensor& answers) const;
  Reader::Decoded decode(const at::Tensor& state) const;

  /// The squared error of a side output that points along each hand. It tells near misses from far ones,
  /// which the answers' likelihood alone does not, and so speeds up the start of training.
  at::Tensor angle_loss(const at::Tensor& state, const at::Tensor& truths) const;

 private:
  at::Tensor minute_log_probs(const at::Tensor& state, const at::Tensor& hours) const;

  std::shared_ptr<Dense> hour_, context_, hour_embedding_, minute_, angles_;
  at::Tensor waves_;
};

}  // namespace clocksmith
