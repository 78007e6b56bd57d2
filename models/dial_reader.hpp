#pragma once

#include "models/reader.hpp"

namespace clocksmith {

/// A reader that scores all 721 answers at once. Its config says whether it learns from mirror images too.
class DialReader : public Reader {
 public:
  explicit DialReader(Json config) : config_(std::move(config)) {}

  Json config() const override { return config_; }
  int image_size() const override { return config_.at("image_size"); }
  bool mirrors() const override { return config_.value("mirror", false); }
  void configure(const ReaderOptions& options, std::optional<std::int64_t> training_seed) override;

  at::Tensor log_probs(const State& state, const at::Tensor& answers) override {
    return table(state).gather(1, answers);
  }
  Decoded decode(const State& state) override;

  /// If it mirrors, it also reads the mirror image, and takes what both readings support.
  Decoded answer(const Sight& sight, const Encode& encode_sight) override;

 protected:
  /// log p of every answer, as [batch, 721].
  virtual at::Tensor table(const State& state) = 0;

 private:
  Json config_;
};

/// Each image at mean 0 and spread 1, so that exposure and contrast do not matter. The result is
/// channels-last.
at::Tensor standardised(const at::Tensor& images);

}  // namespace clocksmith
