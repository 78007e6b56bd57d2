#pragma once

#include "experiments/plan.hpp"

namespace clocksmith {

/// The results of the cells that are done. Every other cell is listed as a failure.
Results collect_results(const Plan& plan);

}  // namespace clocksmith
