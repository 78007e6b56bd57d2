#include "core/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clocksmith {

Point direction(Degrees angle) {
  const double radians = angle.value * std::numbers::pi / 180;
  return {std::sin(radians), -std::cos(radians)};
}

Point minute_direction(int minute) {
  static const auto ring = [] {
    std::array<Point, 60> points;
    for (std::size_t i = 0; i < points.size(); ++i) points[i] = direction({6.0 * static_cast<double>(i)});
    return points;
  }();
  return ring[static_cast<std::size_t>(minute % 60)];
}

Box Box::between(Point top_left, Point bottom_right) {
  return {static_cast<float>(top_left.x), static_cast<float>(top_left.y),
          static_cast<float>(bottom_right.x - top_left.x), static_cast<float>(bottom_right.y - top_left.y)};
}

Box Box::moved(const Homography& map) const {
  return between(map({x, y}), map({x + width, y + height}));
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

Homography Homography::inverse() const {
  Homography cofactors;
  const auto at = [&](std::size_t row, std::size_t column) { return m[row % 3 * 3 + column % 3]; };
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j)
      cofactors.m[j * 3 + i] = at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1);
  }
  const double determinant = m[0] * cofactors.m[0] + m[1] * cofactors.m[3] + m[2] * cofactors.m[6];
  for (double& value : cofactors.m) value /= determinant;
  return cofactors;
}

Homography Homography::affine_at(Point p) const {
  const Point image = (*this)(p);
  const Point across = (Point{m[0], m[3]} - image * m[6]) * (1 / depth(p));
  const Point down = (Point{m[1], m[4]} - image * m[7]) * (1 / depth(p));
  const Point origin = image - across * p.x - down * p.y;
  return {{across.x, down.x, origin.x, across.y, down.y, origin.y, 0, 0, 1}};
}

}  // namespace clocksmith
