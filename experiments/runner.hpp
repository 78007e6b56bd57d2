#pragma once

#include "analysis/results.hpp"
#include "experiments/study.hpp"
#include "train/compute.hpp"

namespace clocksmith {

/// Trains and tests every cell in `folder`. A run's folder is named by a hash of all that decides it, so
/// finished work is reused and changed data or settings never meet an old result.
Results run_study(const Study& study, const fs::path& folder, const Compute& compute);

/// One line for each cell, saying whether it is done. It trains and writes nothing.
std::string describe_plan(const Study& study, const fs::path& folder, const Compute& compute);

}  // namespace clocksmith
