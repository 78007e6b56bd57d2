#pragma once

#include "core/files.hpp"
#include "core/geometry.hpp"
#include "core/records.hpp"

namespace clocksmith {

struct MarkedClock {
  Prediction reading;
  std::optional<Box> box;
  std::optional<Homography> dial;  // from dial space to pixels
};

/// Saves a copy of the photo in `folder` with each clock's box, reading, hands and twelve drawn on it, and
/// returns its path. It replaces no file.
fs::path save_marked(const fs::path& photo, std::span<const MarkedClock> clocks, const fs::path& folder);

}  // namespace clocksmith
