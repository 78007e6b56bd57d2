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

/// Gives the accuracy of the weights as they are.
using Validator = std::function<double()>;

struct Fitted {
  Json log;
  Json checks = Json::array();  // the step and the accuracy of each
};

/// Trains `reader`, which is on the compute device, through `schedule`. It continues from the folder's
/// checkpoint if there is one. SIGINT and SIGTERM save a checkpoint and throw. With a validator and checks
/// in the settings, the reader is left with the weights that did best; of equals, the latest.
Fitted fit(Reader& reader, ImageFeed& feed, const Schedule& schedule, const TrainSettings& settings,
           const Compute& compute, const Checkpoints& checkpoints, const Validator& validate = {});

}  // namespace clocksmith
