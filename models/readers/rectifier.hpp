#pragma once

#include "models/nn/layers.hpp"

namespace clocksmith {

// Maps are homographies as [batch, 3, 3], from dial space to an image that spans [-1, 1]². Points are [3,
// count].

/// [batch, 2, count].
at::Tensor project(const at::Tensor& maps, const at::Tensor& points);

/// The images' colours at `points` of their dials, as [batch, 3, rows, count / rows].
at::Tensor sample_dial(const at::Tensor& images, const at::Tensor& maps, const at::Tensor& points,
                       std::int64_t rows);

/// Finds the dial in an image. Its first stage sees the whole image, and each further one sees the dial as
/// found so far.
class Rectifier : public torch::nn::Module {
 public:
  struct Output {
    std::vector<at::Tensor> maps;  // after each look
    at::Tensor absent;             // [batch, 1]: the logit that there is no clock

    /// The last map, through which a share `follow` of the answer's gradient reaches the rectifier.
    at::Tensor last_map(double follow) const {
      return follow > 0 ? at::lerp(maps.back().detach(), maps.back(), follow) : maps.back().detach();
    }
  };

  /// Each stage's input has `size` pixels along its side.
  Rectifier(const ConvStack::Shapes& blocks, std::int64_t size, std::size_t looks, at::Generator& generator);

  Output operator()(const at::Tensor& images) const;

  /// The distance of each stage's landmarks from the true ones, over the examples that have them.
  at::Tensor loss(const Output& found, const at::Tensor& landmarks) const;

 private:
  struct Look {
    ConvStack stack;
    std::shared_ptr<Dense> hidden, output;
  };

  std::vector<Look> looks_;
  std::int64_t size_;
  at::Tensor square_, landmarks_, usual_map_, identity_;
};

}  // namespace clocksmith
