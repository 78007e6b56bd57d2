#pragma once

#include "analysis/arms.hpp"

namespace clocksmith {

/// Full-time accuracy against the number of training images, with intervals, as an <svg> element.
std::string scale_plot(std::span<const Arm> arms);

}  // namespace clocksmith
