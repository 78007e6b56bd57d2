#pragma once

#include "models/dial_reader.hpp"
#include "models/layers.hpp"

namespace clocksmith {

/// A reader whose state is one vector. From that it says the hour, or NO CLOCK, and then the minute given
/// that hour.
class DecodingReader : public DialReader {
 public:
  using DialReader::DialReader;

  at::Tensor log_probs(const State& state, const at::Tensor& answers) override;

  /// The squared error of a side output that points along each hand. It tells near misses from far ones,
  /// which the answers' likelihood alone does not, and so speeds up the start of training.
  at::Tensor own_loss(const State& state, const at::Tensor& truths, const at::Tensor& landmarks) override;

 protected:
  void add_decoder(std::int64_t width, std::int64_t harmonics, double angle_weight, at::Generator& generator);
  at::Tensor table(const State& state) override;

 private:
  at::Tensor minute_log_probs(const at::Tensor& features, const at::Tensor& hours) const;

  std::shared_ptr<Dense> hour_, context_, hour_embedding_, minute_, angles_;
  at::Tensor waves_;
  double angle_weight_ = 0;
};

}  // namespace clocksmith
