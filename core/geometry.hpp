#pragma once

#include <array>
#include <cmath>

#include "core/clock_time.hpp"

namespace clocksmith {

/// x runs right and y down. In an image, pixel (i, j) covers [i, i + 1) × [j, j + 1).
struct Point {
  double x = 0;
  double y = 0;

  friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend Point operator*(Point a, double factor) { return {a.x * factor, a.y * factor}; }
};

inline double dot(Point a, Point b) {
  return a.x * b.x + a.y * b.y;
}

inline double length(Point p) {
  return std::sqrt(dot(p, p));
}

/// The unit vector along a hand at `angle`.
Point direction(Degrees angle);

/// The same for the mark of a minute, from a table.
Point minute_direction(int minute);

struct Homography;

struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  static Box between(Point top_left, Point bottom_right);

  /// After a map that only scales and shifts.
  Box moved(const Homography& map) const;

  /// The part inside an image of that size. It may be empty.
  Box clamped(double image_width, double image_height) const;
  bool empty() const { return width <= 0 || height <= 0; }
  bool operator==(const Box&) const = default;
};

/// A plane-to-plane perspective map, named for its spaces: `image_from_dial(point)`.
struct Homography {
  std::array<double, 9> m{1, 0, 0, 0, 1, 0, 0, 0, 1};  // row-major

  static Homography scaling(double x, double y, Point offset = {});

  /// Maps the corners of [-1, 1]² to these, clockwise from the top left.
  static Homography onto_corners(const std::array<Point, 4>& corners);

  /// The divisor at `p`, which grows with the distance from the camera.
  double depth(Point p) const { return m[6] * p.x + m[7] * p.y + m[8]; }

  Point operator()(Point p) const {
    const double scale = 1 / depth(p);
    return {(m[0] * p.x + m[1] * p.y + m[2]) * scale, (m[3] * p.x + m[4] * p.y + m[5]) * scale};
  }

  Homography operator*(const Homography& first) const;
  Homography inverse() const;

  /// The affine map that agrees with this one around `p`.
  Homography affine_at(Point p) const;
};

}  // namespace clocksmith
