#pragma once

#include <array>
#include <vector>

#include "core/files.hpp"
#include "core/geometry.hpp"

namespace clocksmith {

using Polygon = std::vector<Point>;

/// The outline of a piece of text, centred on (0, 0) and scaled so that digits are 1 high.
struct Outline {
  std::vector<Polygon> contours;
  double width = 0;
};

/// A font's dial numerals and capitals as polygons. They are made once, so drawing takes no font locks.
class Font {
 public:
  static constexpr std::size_t letters = 26;

  Font() = default;
  explicit Font(const fs::path& path);

  /// The numeral for `hour`, 1 to 12, with as few corners as look right at `pixels` high.
  const Outline& numeral(int hour, bool roman, double pixels) const;

  /// IIII.
  const Outline& four_strokes(double pixels) const { return outline(24, pixels); }

  /// A capital, from 0 for A. A font that lacks it gives its I.
  const Outline& letter(std::size_t index, double pixels) const { return outline(25 + index, pixels); }

  /// A hash of the font file.
  std::uint64_t checksum() const { return checksum_; }

 private:
  static constexpr std::array<double, 6> detail_pixels{6, 12, 24, 64, 160, 500};

  const Outline& outline(std::size_t text, double pixels) const;

  std::array<std::array<Outline, 25 + letters>, detail_pixels.size()> outlines_;
  std::uint64_t checksum_ = 0;
};

}  // namespace clocksmith
