#include "models/layers.hpp"

#include <cmath>

namespace clocksmith {
namespace {

at::Tensor random_weights(at::IntArrayRef shape, at::Generator& generator) {
  const at::Tensor weights = at::empty(shape);
  const double bound = 1 / std::sqrt(static_cast<double>(weights[0].numel()));
  return weights.uniform_(-bound, bound, generator);
}

}  // namespace

Dense::Dense(std::int64_t inputs, std::int64_t outputs, at::Generator& generator)
    : weight_(register_parameter("weight", random_weights({outputs, inputs}, generator))),
      bias_(register_parameter("bias", at::zeros({outputs}))) {}

at::Tensor Dense::operator()(const at::Tensor& x) const {
  return at::linear(x, weight_, bias_);
}

ConvBlock::ConvBlock(std::int64_t inputs, Shape shape, at::Generator& generator)
    : shape_(shape),
      weight_(register_parameter(
          "weight", random_weights({shape.channels, inputs, shape.kernel, shape.kernel}, generator)
                        .contiguous(at::MemoryFormat::ChannelsLast))),
      scale_(register_parameter("scale", at::ones({shape.channels}))),
      shift_(register_parameter("shift", at::zeros({shape.channels}))),
      mean_(register_buffer("mean", at::zeros({shape.channels}))),
      variance_(register_buffer("variance", at::ones({shape.channels}))) {}

at::Tensor ConvBlock::operator()(const at::Tensor& x) const {
  const std::int64_t padding = (shape_.kernel - shape_.stride + 1) / 2;
  const at::Tensor y = at::conv2d(x, weight_, {}, shape_.stride, padding);
  return at::batch_norm(y, scale_, shift_, mean_, variance_, is_training(), 0.1, 1e-5, true).relu_();
}

}  // namespace clocksmith
