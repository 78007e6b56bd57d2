#include "render/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <cairo.h>

namespace clocksmith {
namespace {

cairo_t* context_on(Pixels pixels) {
  cairo_surface_t* surface = cairo_image_surface_create_for_data(
      pixels.data, CAIRO_FORMAT_RGB24, pixels.width, pixels.height, pixels.width * 4);
  cairo_t* context = cairo_create(surface);
  cairo_surface_destroy(surface);
  return context;
}

}  // namespace

const std::vector<Point>& unit_circle(double pixels) {
  static const auto circles = [] {
    std::array<std::vector<Point>, 6> all;
    for (std::size_t level = 0; level < all.size(); ++level) {
      const int count = 8 << level;
      for (int i = 0; i < count; ++i) all[level].push_back(direction({360.0 * i / count}));
    }
    return all;
  }();
  // With n corners, the sides are at most r (π / n)² / 2 from the circle. This keeps that under 0.15 px.
  return *std::find_if(circles.begin(), circles.end() - 1, [&](const std::vector<Point>& circle) {
    return static_cast<double>(circle.size() * circle.size()) >= 33 * pixels;
  });
}

Canvas::Canvas(Pixels pixels, const Homography& image_from_dial, Options options)
    : context_(context_on(pixels), cairo_destroy), options_(options) {
  cairo_set_antialias(context_.get(), options.smooth ? CAIRO_ANTIALIAS_FAST : CAIRO_ANTIALIAS_NONE);
  set_plane(image_from_dial);
}

void Canvas::set_plane(const Homography& image_from_dial) {
  // Cairo's fast anti-aliasing paints everything a little to the left.
  image_from_dial_ = Homography::scaling(1, 1, {options_.smooth ? 0.23 : 0, 0}) * image_from_dial;
  scale_ = std::max(length(image_from_dial({0.5, 0}) - image_from_dial({-0.5, 0})),
                    length(image_from_dial({0, 0.5}) - image_from_dial({0, -0.5})));
}

void Canvas::polygon(std::span<const Point> corners, Point offset, double size) {
  cairo_new_sub_path(context_.get());
  for (const Point& corner : corners) {
    const Point p = image_from_dial_(offset + corner * size);
    cairo_line_to(context_.get(), p.x, p.y);
  }
}

void Canvas::disc(double radius) {
  polygon(unit_circle(radius * scale_), {}, radius);
}

void Canvas::bar(Point from, Point to, double width) {
  const Point along = to - from;
  const Point right = Point{-along.y, along.x} * (width / 2 / std::max(length(along), 1e-9));
  polygon(std::array{from - right, to - right, to + right, from + right});
}

void Canvas::set_colour(Rgb colour, double opacity) {
  const Rgb& gain = options_.gain;
  Rgb ink{std::min(1.0, colour.r * gain.r), std::min(1.0, colour.g * gain.g),
          std::min(1.0, colour.b * gain.b)};
  if (options_.ycbcr) {
    // The map is linear, so blending the mapped colours equals mapping the blend.
    constexpr double neutral = 128.0 / 255;
    const double y = ink.lightness();
    ink = {y, neutral + (ink.b - y) / 1.772, neutral + (ink.r - y) / 1.402};
  }
  // Cairo keeps blue in the first byte, so exchanging the two gives RGB in memory.
  cairo_set_source_rgba(context_.get(), ink.b, ink.g, ink.r, opacity);
}

void Canvas::fill(Rgb colour, double opacity) {
  set_colour(colour, opacity);
  cairo_fill(context_.get());
  if (const cairo_status_t status = cairo_status(context_.get()); status != CAIRO_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cannot draw: ") + cairo_status_to_string(status));
  }
}

void Canvas::clear(Rgb colour) {
  set_colour(colour, 1);
  cairo_paint(context_.get());
}

}  // namespace clocksmith
