#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/geometry.hpp"

namespace clocksmith {

// Two spaces appear below. In dial space the centre is (0, 0) and the case has radius 1. Frame space is the
// whole image, [0, 1]², whatever its size in pixels.

/// Each channel is 0 to 1.
struct Rgb {
  double r = 0;
  double g = 0;
  double b = 0;

  double lightness() const { return 0.299 * r + 0.587 * g + 0.114 * b; }
};

struct Shadow {
  Point offset;
  Rgb colour;
  double opacity = 0;
};

struct Hand {
  Degrees angle;
  double length = 0;
  double tail = 0;
  double width = 0;
  double arrowhead = 0;  // its length, or 0 for none
  Rgb colour;
  std::optional<Shadow> shadow;

  Point tip() const { return direction(angle) * length; }
};

struct Ticks {
  bool minutes = false;
  bool square = false;  // they and the numerals follow a square
  double radius = 0;    // of their outer ends
  double length = 0;
  double width = 0;
  double hour_growth = 1;
  Rgb colour;
};

struct Numerals {
  bool roman = false;
  std::size_t font = 0;
  double height = 0;
  double radius = 0;  // of their outer edges
  Rgb colour;
};

struct StrayLine {
  Point from;
  Point to;
  double width = 0;
  Rgb colour;
};

/// Everything about one picture of a clock, as plain data in dial space.
struct Clock {
  ClockTime time;
  Homography frame_from_dial;
  Rgb background;
  bool square = false;
  Rgb case_colour;
  double face_radius = 1;
  Rgb face_colour;
  Ticks ticks;
  std::optional<Numerals> numerals;
  Hand hour_hand;
  Hand minute_hand;
  std::optional<Hand> second_hand;
  std::optional<Hand> alarm_hand;
  double hub_radius = 0;
  Rgb hub_colour;
  std::vector<StrayLine> stray_lines;
};

/// The hands of a clock of any family, and where they are.
struct Movement {
  ClockTime time;
  Homography frame_from_dial;
  Hand hour_hand;
  Hand minute_hand;
};

/// The centre, the tip of the hour hand and the tip of the minute hand.
using Keypoints = std::array<Point, 3>;

Keypoints keypoints(const Movement& movement, const Homography& image_from_dial);

/// The box around the case. It may reach beyond the image.
Box bounding_box(const Clock& clock, const Homography& image_from_dial);

/// Named categories of an image, for breakdowns.
using Tags = std::vector<std::pair<std::string, std::string>>;

inline const char* yes_no(bool present) {
  return present ? "yes" : "no";
}

Tags style_tags(const Clock& clock);

}  // namespace clocksmith
