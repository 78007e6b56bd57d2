#pragma once

#include "core/files.hpp"

namespace clocksmith {

/// The folder of the Hugging Face data set OWNER/NAME. The hub's own `hf` client fetches it, or finds it in
/// its cache, with the user's token and settings.
fs::path hub_dataset(const std::string& name);

}  // namespace clocksmith
