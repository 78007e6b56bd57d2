#pragma once

#include "models/vlm/vlm.hpp"

namespace clocksmith {

/// A vision-language model as a reader: from a published model, or from an adapter of one that PEFT saved.
std::shared_ptr<Reader> new_language_reader(const Published& model);

/// The published model that `config` names must be as it was when these weights were trained.
std::shared_ptr<Reader> saved_language_reader(const Json& config, const NamedTensors& weights,
                                              const fs::path& file);

/// The model inside such a reader.
Vlm& vlm_of(Reader& reader);

}  // namespace clocksmith
