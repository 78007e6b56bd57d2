#pragma once

#include "render/wild/colours.hpp"
#include "render/wild/grain.hpp"
#include "render/wild/scene.hpp"

namespace clocksmith {

/// A canvas with the strokes that clocks are made of. Like the canvas's own, they gather until `fill`.
class Brush : public Canvas {
 public:
  Brush(Pixels pixels, const Homography& image_from_frame, std::span<const Font> fonts);

  void work_on(const Homography& frame_from_plane) { set_plane(image_from_frame_ * frame_from_plane); }

  /// The area within a rim of that size.
  void plate(const Rim& rim, double size, Point offset = {});
  void ring(const Rim& rim, double inner, double outer);
  void spot(Point centre, double radius);
  void hoop(Point centre, double radius, double width);
  void rectangle(Point from, Point to);

  /// The part of a ring between two angles, which narrows to both ends.
  void gleam(const Rim& rim, double inner, double outer, Range degrees);

  /// `width` narrows or widens it, and `up` is where its top points.
  void glyph(const Outline& outline, Point centre, double height, double width, Point up = {0, -1});

  /// A line of random capitals.
  void word(Point centre, double height, double width, RandomStream random);

  const Font& font(RandomStream random) const { return fonts_[random.below(fonts_.size())]; }

  /// Paints at once, inside a convex region. `tile` is the length over which the grain repeats.
  void stain(Polygon region, Grain grain, Rgb colour, double opacity, double tile, RandomStream random);

 private:
  void hole(Polygon corners, Point offset = {}, double size = 1);

  Pixels pixels_;
  Homography image_from_frame_;
  std::span<const Font> fonts_;
};

/// Its corners, clockwise.
Polygon corners_of(Point top_left, Point bottom_right);

}  // namespace clocksmith
