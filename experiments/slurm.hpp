#pragma once

#include "experiments/plan.hpp"

namespace clocksmith {

/// Submits the stages that are not done as job arrays, each after the one before, and then a job for the
/// report. `command` is the `study` command that makes this plan. Returns a line for each job.
std::string submit_to_slurm(const Plan& plan, const std::vector<std::string>& command);

}  // namespace clocksmith
