#pragma once

#include "models/nn/layers.hpp"
#include "models/readers/dial_reader.hpp"

namespace clocksmith {

/// A small, fully convolutional detector in the manner of CenterNet. It finds dials of about 12 to 48 px, so
/// a picture is shown to it at several sizes. It is trained as a reader that knows only whether there is a
/// clock, and learns where from the renderer's landmarks.
class DialDetector final : public DialReader {
 public:
  static constexpr std::int64_t stride = 8;

  DialDetector(const Json& config, at::Generator generator);

  /// From [batch, 3, height, width], with sides that are multiples of the stride, to [batch, cells, 5]. Each
  /// cell has the logit that a dial is centred near it, and then x and y of that centre, the dial's width and
  /// its height, all in pixels.
  at::Tensor cells(const at::Tensor& images) const;

 protected:
  std::unique_ptr<DialDistribution> forward(const at::Tensor& images) override;

 private:
  ConvStack stack_;
  std::shared_ptr<Dense> output_;
};

const ReaderType& dial_detectors();

}  // namespace clocksmith
