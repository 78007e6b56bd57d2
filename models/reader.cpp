#include "models/reader.hpp"

#include "models/pretrained/weights.hpp"

namespace clocksmith {

NamedTensors Reader::weights() const {
  return tensors_of(*this);
}

Reader::Cost Reader::training_cost(std::int64_t examples, bool bf16) const {
  // Each weight has a gradient and two moments. Activations grow with the pixels and, roughly, the root of
  // the size.
  double count = 0;
  for (const auto& entry : weights()) count += static_cast<double>(entry.second.numel());
  return {16 * count + static_cast<double>(examples * image_size() * image_size()) * std::sqrt(count) *
                           (bf16 ? 0.15 : 0.3)};
}

}  // namespace clocksmith
