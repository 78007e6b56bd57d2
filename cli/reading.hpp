#pragma once

#include "core/records.hpp"
#include "train/locator.hpp"
#include "train/model_folder.hpp"

namespace clocksmith {

/// What the commands that have a model read images share.
struct Reading {
  std::string model;
  std::optional<Framing> view;
  std::string detector;
  ReaderOptions options;
  ComputeRequest compute;

  Field model_field();

  /// All but the model's.
  Fields fields();

  /// The model, with the view and the options that were given.
  Model open() const;

  struct Result {
    Framed shown;
    std::vector<Prediction> predictions;
  };

  Result read(const Model& opened, const DatasetPtr& data, const Compute& chosen) const;
};

}  // namespace clocksmith
