#pragma once

#include "models/pretrained/transformer.hpp"

namespace clocksmith {

/// Gradient checkpointing: keeps only the block's input, and runs it again in the backward pass with the same
/// dropout.
at::Tensor run_again_later(const Block& block, const at::Tensor& x, const Scope& scope);

}  // namespace clocksmith
