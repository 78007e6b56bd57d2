#pragma once

#include "models/reader_type.hpp"

namespace clocksmith {

/// Whether it names a trained model that comes with clocksmith.
inline bool is_shipped(std::string_view model) {
  return model.starts_with("shipped:");
}

// A model is named by a built-in's name, a hub checkpoint's folder or its hub name.

/// A reader on the CPU. New weights are drawn from `seed`.
std::shared_ptr<Reader> new_reader(const std::string& model, const ReaderOptions& options, std::int64_t seed);

/// The config that such a reader has once it is configured for training, found without its weights.
Json describe_reader(const std::string& model, const ReaderOptions& options);

/// A reader as it was saved in `file`.
std::shared_ptr<Reader> saved_reader(const Json& config, const NamedTensors& weights, const fs::path& file);

ReaderTraits traits_of(const Json& config);

/// Whether `model` is what the reader was made from.
bool is_made_from(const Reader& reader, const std::string& model);

}  // namespace clocksmith
