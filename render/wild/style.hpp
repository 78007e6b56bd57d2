#pragma once

#include <array>

#include "core/fields.hpp"
#include "render/movement.hpp"

namespace clocksmith {

enum class ClockKind : std::uint8_t { wall, tower, post, alarm, mantel, watch, illustration };
enum class CaseShape : std::uint8_t { round, square, octagon, oval };
enum class NumeralKind : std::uint8_t { arabic, roman, none };
enum class HandShape : std::uint8_t {
  baton,
  taper,
  dauphine,
  leaf,
  sword,
  spade,
  breguet,
  cathedral,
  skeleton,
  arrow,
  filigree
};

// In the order of the enumerators.
inline constexpr std::array kind_names{"wall", "tower", "post", "alarm", "mantel", "watch", "illustration"};
inline constexpr std::array shape_names{"round", "square", "octagon", "oval"};
inline constexpr std::array numeral_names{"arabic", "roman", "none"};
inline constexpr std::array hand_names{"baton",   "taper",     "dauphine", "leaf",  "sword",   "spade",
                                       "breguet", "cathedral", "skeleton", "arrow", "filigree"};

/// The distribution of clocks as cameras meet them. presets/wild.toml explains each value and holds the
/// defaults.
struct WildStyle {
  struct {
    std::array<double, kind_names.size()> kinds{};
    std::array<double, shape_names.size()> shapes{};
    double ornament = 0, pocket = 0, bare = 0;
  } casing;
  struct {
    std::array<double, numeral_names.size()> numerals{};
    double dark = 0, chapter_ring = 0, tracery = 0, lettering = 0, date_window = 0, sub_dials = 0;
    double two_tone = 0, picture = 0, backlight = 0, wear = 0, varied = 0, patterned = 0;
    std::vector<std::string> fonts;
  } dial;
  struct {
    std::array<double, hand_names.size()> shapes{};
    double counterweight = 0, metallic = 0, low_contrast = 0, shadow = 0, second = 0, out_of_step = 0;
    double alike = 0, ornate = 0, unmatched = 0, polished = 0, sunlit = 0;
    Range height;
    std::optional<Range> width, length, hour_length;
    std::vector<Rgb> colours;
  } hands;
  struct {
    double tilt = 0, steep = 0, roll = 0, looseness = 0, rotated = 0, flipped = 0, cut = 0, sideways = 0;
  } camera;
  struct {
    double uneven = 0, glare = 0, reflection = 0, shade = 0, night = 0, tone = 0, occlusion = 0, dim = 0;
  } light;
  struct {
    Range face_pixels, jpeg_quality;
    double blur = 0, shake = 0, sharpen = 0, noise = 0, jpeg = 0;
  } damage;
  struct {
    double texture = 0, clutter = 0, photo = 0, jumble = 0;
    std::string backgrounds;
  } surroundings;
  struct {
    double chance = 0, others = 0, empty = 0, decoy = 0;
    Range clock_size;
  } scene;
};

Fields fields_of(WildStyle& style);

}  // namespace clocksmith
