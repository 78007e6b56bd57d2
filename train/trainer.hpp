#pragma once

#include "train/batches.hpp"
#include "train/settings.hpp"

namespace clocksmith {

inline constexpr std::string_view checkpoint_name = "checkpoint.safetensors";

/// Where a run keeps its state.
struct Checkpoints {
  fs::path folder;
  double every_seconds = 60;
};

/// Trains `reader`, which is on the compute device, through `schedule`. It continues from the folder's
/// checkpoint if there is one. SIGINT and SIGTERM save a checkpoint and throw. Returns the log.
Json fit(Reader& reader, ImageFeed& feed, const Schedule& schedule, const TrainSettings& settings,
         const Compute& compute, const Checkpoints& checkpoints);

}  // namespace clocksmith
