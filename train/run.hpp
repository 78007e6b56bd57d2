#pragma once

#include "datasets/splits.hpp"
#include "train/compute.hpp"
#include "train/model_folder.hpp"
#include "train/settings.hpp"
#include "train/trainer.hpp"

namespace clocksmith {

/// One training run: settings, data and, to continue from, a parent model.
class Run {
 public:
  /// `parent` may be empty for SFT.
  Run(const TrainSettings& settings, Splits data, const fs::path& parent);

  /// All that decides the weights, by content. A folder is bound to it.
  const Json& identity() const { return identity_; }

  /// Trains into the checkpoints' folder, resumes there, or finds the run finished. Returns its config.
  /// Runs that differ only in negatives or optimisation may share a `reference_file`; by default each has its
  /// own.
  Json execute(const Compute& compute, const Checkpoints& checkpoints, const fs::path& reference_file = {});

  /// The part of the identity that decides the reference pass.
  Json reference_identity() const;

 private:
  Json train(const Compute& compute, const Checkpoints& checkpoints, const fs::path& reference_file);
  double validate(const Compute& compute) const;

  TrainSettings settings_;
  Splits data_;
  Model model_;
  Json identity_;
};

}  // namespace clocksmith
