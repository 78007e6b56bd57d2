#pragma once

#include <torch/nn/module.h>

namespace clocksmith {

// Layers take their first weights from a generator that is passed in, so that a seed decides a model
// whatever else the process has drawn.

class Dense : public torch::nn::Module {
 public:
  Dense(std::int64_t inputs, std::int64_t outputs, at::Generator& generator);
  at::Tensor operator()(const at::Tensor& x) const;

 private:
  at::Tensor weight_, bias_;
};

/// Convolution, batch normalisation and ReLU, channels-last. The output is 1 / stride of the input's size.
class ConvBlock : public torch::nn::Module {
 public:
  struct Shape {
    std::int64_t channels, kernel, stride;
  };

  ConvBlock(std::int64_t inputs, Shape shape, at::Generator& generator);
  at::Tensor operator()(const at::Tensor& x) const;

 private:
  Shape shape_;
  at::Tensor weight_, scale_, shift_, mean_, variance_;
};

}  // namespace clocksmith
