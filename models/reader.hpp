#pragma once

#include <torch/nn/module.h>

#include "core/json.hpp"
#include "models/safetensors.hpp"

namespace clocksmith {

/// A policy over answers. In tensors, an answer is its code: minutes since 12:00, or 720 for NO CLOCK.
class Reader : public torch::nn::Module {
 public:
  struct Decoded {
    at::Tensor answers;      // [batch]
    at::Tensor confidences;  // [batch]
  };

  /// What make_reader needs to build this reader again.
  virtual Json config() const = 0;

  virtual int image_size() const = 0;

  /// The one pass over the images, which are [batch, 3, size, size] RGB from 0 to 1.
  virtual at::Tensor encode(const at::Tensor& images) = 0;

  /// log p(answer | image) as [batch, k], for answers of that shape.
  virtual at::Tensor log_probs(const at::Tensor& state, const at::Tensor& answers) = 0;

  virtual Decoded decode(const at::Tensor& state) = 0;

  /// A scalar that SFT adds to the answers' negative log-probability. `truths` is [batch].
  virtual at::Tensor own_loss(const at::Tensor& state, const at::Tensor& truths) = 0;

  /// The parameters and statistics, sharing their memory.
  NamedTensors weights() const;
};

inline const std::vector<std::string> reader_names{"tiny"};

/// A reader on the CPU with random weights. `config` needs only "name".
std::shared_ptr<Reader> make_reader(const Json& config, std::int64_t seed);

}  // namespace clocksmith
