#pragma once

#include "augment/effects.hpp"
#include "render/font.hpp"
#include "render/style.hpp"

namespace clocksmith {

/// A distribution of clock pictures, with its fonts loaded.
struct Preset {
  Style style;
  EffectStyle effects;
  std::vector<Font> fonts;
  Json settings;  // every value, for the record
};

/// Loads a shipped preset by name, or a TOML file. Keys that a file leaves out are synclock's.
std::shared_ptr<const Preset> load_preset(const std::string& name_or_file);

/// Makes a preset again from its settings. Fonts of the user's own are sought from the working folder.
std::shared_ptr<const Preset> preset_from(const Json& settings);

}  // namespace clocksmith
