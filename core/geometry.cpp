#include "core/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clocksmith {

Point direction(Degrees angle) {
  const double radians = angle.value * std::numbers::pi / 180;
  return {std::sin(radians), -std::cos(radians)};
}

Box Box::clamped(double image_width, double image_height) const {
  Box box = *this;
  // Sides that need no clamping keep their exact values.
  const auto clamp = [](float& start, float& length, double limit) {
    if (start < 0) {
      length += start;
      start = 0;
    }
    length = std::max(0.0F, std::min(length, static_cast<float>(limit) - start));
  };
  clamp(box.x, box.width, image_width);
  clamp(box.y, box.height, image_height);
  return box;
}

Homography Homography::scaling(double x, double y, Point offset) {
  return {{x, 0, offset.x, 0, y, offset.y, 0, 0, 1}};
}

Homography Homography::onto_corners(const std::array<Point, 4>& corners) {
  const auto& [a, b, c, d] = corners;
  const Point bend = a - b + c - d;
  const Point right = b - c;
  const Point bottom = d - c;
  const double determinant = right.x * bottom.y - bottom.x * right.y;
  const double g = (bend.x * bottom.y - bottom.x * bend.y) / determinant;
  const double h = (right.x * bend.y - bend.x * right.y) / determinant;
  const Point u = b * (1 + g) - a;
  const Point v = d * (1 + h) - a;
  const Homography from_unit_square{{u.x, v.x, a.x, u.y, v.y, a.y, g, h, 1}};
  return from_unit_square * scaling(0.5, 0.5, {0.5, 0.5});
}

Homography Homography::operator*(const Homography& first) const {
  Homography product;
  for (std::size_t row = 0; row < 9; row += 3) {
    for (std::size_t column = 0; column < 3; ++column) {
      product.m[row + column] =
          m[row] * first.m[column] + m[row + 1] * first.m[3 + column] + m[row + 2] * first.m[6 + column];
    }
  }
  return product;
}

}  // namespace clocksmith
