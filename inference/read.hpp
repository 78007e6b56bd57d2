#pragma once

#include "core/error.hpp"
#include "core/records.hpp"
#include "inference/locator.hpp"
#include "inference/model_folder.hpp"

namespace clocksmith {

/// Which model reads, and how.
struct ReadingOptions {
  std::string model;
  std::optional<Framing> view;  // without one, the model's own; but `auto` for `box` where photos lack boxes
  std::string detector;
  ReaderOptions reader;
  ComputeRequest compute;
};

Field model_field(ReadingOptions& options);

/// All but the model's.
Fields fields_of(ReadingOptions& options);

struct Readings {
  LocatedData shown;
  std::vector<Prediction> predictions;
  at::Tensor dials;  // as `predict` gives them
};

/// A model that is ready to read.
class Predictor {
 public:
  explicit Predictor(ReadingOptions options);

  const Model& model() const { return model_; }

  /// `beyond` is as for `predict`.
  Readings operator()(const DatasetPtr& data, std::optional<std::int64_t> beyond = {}) const;

  /// Reads every clock of each image.
  Readings all(const DatasetPtr& data) const;

 private:
  Readings read(LocatedData shown, std::optional<std::int64_t> beyond) const;

  ReadingOptions options_;
  Compute compute_;
  Model model_;
};

struct ReadRequest {
  ReadingOptions reading{.model = std::string(shipped_reader)};
  std::vector<std::string> paths;  // of images and folders
  bool all = false;                // every clock of an image, and not only the most prominent
  std::string drawings;            // a folder for marked copies
};

/// For each clock, an object with its `file`, `time` and `confidence`, its `box` and `box_confidence` if it
/// was searched for, and its `drawing` if there is one. Images that cannot be read are added to `problems`,
/// and are an InputError if no other is left.
Json read_photos(const ReadRequest& request, Problems& problems);

}  // namespace clocksmith
