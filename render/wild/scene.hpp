#pragma once

#include "core/random.hpp"
#include "render/font.hpp"
#include "render/movement.hpp"
#include "render/wild/style.hpp"

namespace clocksmith {

// The description holds all that bears on the label, the tags and whether the clock can be read. Ornament is
// drawn from the `detail` streams as it is painted. Dial space is the plane of the hands, and the dial has
// radius 1.

/// The edge of a case or a dial.
struct Rim {
  CaseShape shape = CaseShape::round;
  Point stretch{1, 1};  // neither is under 1
  double corner = 0;    // the radius of a square's corners

  /// The distance to the edge along a unit vector, for a rim of size 1.
  double reach(Point way) const;

  /// Clockwise, with as many corners as look right where a length of 1 covers `pixels`.
  Polygon outline(double size, double pixels) const;
};

struct WildDial {
  Rim rim;
  NumeralKind numerals = NumeralKind::none;
  Rgb face, ink;
  std::optional<Rgb> centre;
  bool chapter_ring = false, tracery = false, lettering = false, date_window = false, sub_dials = false;
  bool picture = false, backlit = false, worn = false, varied = false, patterned = false;
};

struct WildClock {
  Movement movement;
  std::array<double, 3> rise{};  // what a height of 1 adds to the last column of frame_from_dial
  ClockKind kind = ClockKind::wall;
  Rim rim;
  double case_size = 1;
  double recess = 0;     // of the dial below the hands
  double thickness = 0;  // of the case behind them
  Rgb case_colour;
  bool ornament = false, pocket = false;
  bool bare = false;  // no case: the marks and the hands are on the wall itself
  WildDial dial;
  HandShape hand_shape = HandShape::baton;
  std::optional<HandShape> hour_shape;  // where it is not the minute hand's
  std::optional<Hand> second_hand;
  bool counterweight = false, metallic = false, ornate_hands = false, polished = false;
  Degrees sun_angle;  // the way that shadows fall
  Point sun;          // where a thing of height 1 casts its shadow
  bool rotated = false, flipped = false;
  RandomStream detail{0};

  /// For the plane that lies `height` nearer the camera than the hands.
  Homography frame_from_plane(double height) const;

  /// The box around the case at `size`, in frame space.
  Box extent(double size) const;
};

/// Something between the camera and the clock, in dial space.
struct Occluder {
  Point from, to;
  double width = 0;
  Rgb colour;
};

/// A soft patch of light, in frame space.
struct Glow {
  Point centre;
  double radius = 0;
  double strength = 0;
};

/// What the light and the exposure do to the drawn colours.
struct Lighting {
  Rgb gain{1, 1, 1};
  Point middle;            // of the clock, in frame space
  double radius = 1;       // of its dial, likewise
  Point slope;             // of the gain, for each radius from the middle
  double falloff = 0;      // the share of the light that is lost away from the dial
  double falloff_end = 2;  // in radii
  std::vector<Glow> glare;
  double haze = 0;   // what black is raised to
  double curve = 0;  // -1 darkens the middle tones and 1 lightens them
  double saturation = 1;
};

/// What the lens, the sensor and the file do. None of it moves anything.
struct Damage {
  double resolution = 0;  // pixels across the frame at most, or 0 for no limit
  double blur = 0;        // the Gaussian's spread, against the frame
  Point shake;            // the length of the smear along each axis, likewise
  bool sharpen = false;
  double noise = 0;      // the largest change, in grey levels
  int jpeg_quality = 0;  // 0 for none
};

struct WildDescription {
  std::optional<WildClock> clock;  // the prominent one
  std::vector<WildClock> others;
  std::vector<WildClock> decoys;  // cases that hold something else, such as spokes or a sign
  Box box;                        // around it as an annotator might draw one, in frame space
  Homography frame_from_wall;     // a dial's radius is 1 on the wall
  bool whole = false, outdoors = false, night = false;
  bool texture = false, clutter = false, jumble = false, photo = false, reflection = false, shade = false;
  std::vector<Occluder> occluders;
  Lighting lighting;
  Damage damage;
  RandomStream detail{0};
};

/// TickTockVQA's categories, under its names, and then the renderer's own.
Tags wild_tags(const WildDescription& scene);

}  // namespace clocksmith
