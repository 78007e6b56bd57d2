#pragma once

#include "models/reader.hpp"

namespace clocksmith {

struct TrainingDefaults {
  std::int64_t samples;
  double rate, vision_rate, projector_rate;
};

/// What the rest of clocksmith must know of a reader without building it. docs/training.md and docs/vlms.md
/// say where the defaults come from.
struct ReaderTraits {
  TrainingDefaults sft;
  TrainingDefaults continued_sft;           // from a trained model
  TrainingDefaults preference;              // of DPO and its control
  std::optional<std::int64_t> micro_batch;  // without one, a batch is taken whole
  std::optional<double> clip;               // of the gradient's norm
  Framing view = Framing::box;

  /// It answers in words: it needs no training to do so, is slow to decode, and has prompts and a projector.
  /// Its images are not augmented.
  bool generates_text = false;
  bool tells_time = true;  // a detector does not
  bool has_vision_part = false;
  bool has_projector_part = false;
  bool has_adapter = false;
};

/// Makes the readers of one kind. catalogue.cpp lists them all.
class ReaderType {
 public:
  virtual ~ReaderType() = default;

  /// Whether `model`, as the user names it, is of this type.
  virtual bool makes(const std::string& model) const = 0;

  /// Whether a reader with this config is.
  virtual bool owns(const Json& config) const = 0;

  virtual ReaderTraits traits(const Json& config) const = 0;

  /// The config that the model has once it is configured for training. No weights are read or made for this.
  virtual Json describe(const std::string& model, const ReaderOptions& options) const = 0;

  virtual std::shared_ptr<Reader> create(const std::string& model, const ReaderOptions& options,
                                         std::int64_t seed) const = 0;
  virtual std::shared_ptr<Reader> load(const Json& config, const NamedTensors& weights,
                                       const fs::path& file) const = 0;
};

}  // namespace clocksmith
