#pragma once

#include "core/files.hpp"

namespace clocksmith {

// Each fetches OWNER/NAME through the Hugging Face client, `hf`, and returns its folder in that client's
// cache.

fs::path hub_dataset(const std::string& name);

/// Only the JSON and safetensors files.
fs::path hub_model(const std::string& name);

}  // namespace clocksmith
