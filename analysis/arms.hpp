#pragma once

#include "analysis/intervals.hpp"
#include "analysis/metrics.hpp"
#include "analysis/results.hpp"
#include "analysis/table.hpp"

namespace clocksmith {

/// The cells of a study that differ only by seed, on one test set.
struct Arm {
  std::string source;
  std::int64_t scale = 0;
  std::string objective;
  Metrics metrics;  // over all seeds
  Outcomes right;
  Outcomes right_with_swap;
  std::vector<double> own_error_shares;  // of each seed's pairs; empty but for DPO
};

/// In the order of the cells.
std::vector<Arm> arms_of(const Results& results, const TestResults& test);

/// The B and S table.
TextTable accuracy_table(std::span<const Arm> arms);

/// Each DPO arm against the control of its source and scale.
TextTable dpo_table(std::span<const Arm> arms);

}  // namespace clocksmith
