#pragma once

#include "datasets/splits.hpp"
#include "train/compute.hpp"
#include "train/model_folder.hpp"
#include "train/settings.hpp"
#include "train/trainer.hpp"

namespace clocksmith {

/// One training run, from a new reader or from a parent model.
class Run {
 public:
  /// `parent` may be empty for SFT.
  Run(const TrainSettings& settings, const fs::path& parent);

  /// With every default filled in.
  const TrainSettings& settings() const { return settings_; }
  const Reader& reader() const { return *model_.reader; }
  Framing view() const { return model_.view; }

  /// Trains into the checkpoints' folder, resumes there, or finds the run finished. Returns its config.
  /// Runs that differ only in negatives or optimisation share their reference pass, if they share
  /// `reference_folder`.
  Json execute(const Splits& data, const Compute& compute, const Checkpoints& checkpoints,
               const fs::path& reference_folder = {});

 private:
  Json train(const Splits& data, const Compute& compute, const Checkpoints& checkpoints,
             const fs::path& reference_file);
  std::string reference_key(const Json& identity, const Compute& compute) const;

  TrainSettings settings_;
  Model model_;
};

/// Raise this with any change that makes the same settings give other weights.
inline constexpr int training_logic = 2;

}  // namespace clocksmith
