#pragma once

#include "models/reader_type.hpp"

namespace clocksmith {

/// A distribution whose table comes from one pass.
class DialDistribution : public AnswerDistribution {
 public:
  at::Tensor log_probs(const at::Tensor& answers) override { return table().gather(1, answers); }
  Decoded decode() override;

  /// As in Decoded, where the reader finds the dial.
  virtual at::Tensor dials() { return {}; }
};

/// The likeliest answer of each row of a table, with its confidence.
Decoded best_of(const at::Tensor& table);

/// A reader of square images that gives such distributions. Its config says whether it learns from mirror
/// images too.
class DialReader : public Reader {
 public:
  explicit DialReader(Json config) : config_(std::move(config)) {}

  /// What `configure` makes of a config.
  static Json configured(Json config, const ReaderOptions& options, bool for_training);

  Json config() const override { return config_; }
  std::shared_ptr<const ImageProcessor> processor() const override {
    return square_processor(config_.at("image_size"));
  }
  bool mirrors() const override { return config_.value("mirror", false); }
  void configure(const ReaderOptions& options, bool for_training) override {
    config_ = configured(config_, options, for_training);
  }
  void place(at::Device device, bool bf16) override;
  Cost training_cost(const ProcessedImage& picture, bool bf16) const override;

  std::unique_ptr<AnswerDistribution> encode(const ReaderInput& input) override {
    return in_precision(input.images);
  }

  /// If it mirrors, it also reads the mirror image, and takes what both readings support.
  Decoded answer(const ReaderInput& input) override;

 protected:
  /// The pass over [batch, 3, size, size]. It runs under autocast in bf16, while the distribution is used in
  /// fp32.
  virtual std::unique_ptr<DialDistribution> forward(const at::Tensor& images) = 0;

  /// `forward`, in the reader's precision.
  std::unique_ptr<DialDistribution> in_precision(const at::Tensor& images);

 private:
  Json config_;
  bool bf16_ = false;
};

/// Each image at mean 0 and spread 1, so that exposure and contrast do not matter. The result is
/// channels-last.
at::Tensor standardised(const at::Tensor& images);

}  // namespace clocksmith
