#pragma once

#include "render/canvas.hpp"

namespace clocksmith {

enum class Grain : std::uint8_t { plaster, clouds, blotches, carving, wood, bricks, blocks, boards, tiles };

/// A repeating texture that lets a colour through.
struct Stain {
  Grain grain = Grain::plaster;
  Rgb colour;
  double opacity = 0;
  Homography image_from_tile;  // affine; a tile is [0, 1]²
};

/// Stains the pixels inside `region`, a convex polygon in image space. Cairo's own patterns take three times
/// as long.
void apply_stain(const Stain& stain, std::span<const Point> region, Pixels pixels);

}  // namespace clocksmith
