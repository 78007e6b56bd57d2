#include "render/wild/grain.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/random.hpp"

namespace clocksmith {
namespace {

constexpr int tile_bits = 8;
constexpr int tile = 1 << tile_bits;
constexpr std::size_t grain_count = 9;

using Field2d = std::vector<double>;  // tile × tile

std::size_t at(int x, int y, int size = tile) {
  const int index = (y & (size - 1)) * size + (x & (size - 1));
  return static_cast<std::size_t>(index);
}

// Smooth noise from -1 to 1 that repeats, with so many cells across and down.
Field2d noise(int across, int down, RandomStream random) {
  Field2d knots(static_cast<std::size_t>(tile) * static_cast<std::size_t>(down));
  for (int row = 0; row < down; ++row) {
    for (int column = 0; column < across; ++column) knots[at(column, row)] = random.within(1);
  }
  const auto eased = [](int position) {
    const double t = (position % tile) / double{tile};
    return t * t * (3 - 2 * t);
  };
  Field2d field(at(-1, -1) + 1);
  for (int y = 0; y < tile; ++y) {
    for (int x = 0; x < tile; ++x) {
      const auto row = [&](int step) {
        const int j = (y * down / tile + step) % down;
        const double left = knots[at(x * across / tile, j)];
        return left + (knots[at((x * across / tile + 1) % across, j)] - left) * eased(x * across);
      };
      field[at(x, y)] = row(0) + (row(1) - row(0)) * eased(y * down);
    }
  }
  return field;
}

// 1 in the joints of a wall of `width` × `height` stones, and a shade of its own for each stone.
double masonry(int x, int y, int width, int height, int shift) {
  const int shifted = (x + y / height * shift) % tile;
  if (y % height < 2 || shifted % width < 2) return 1;
  return 0.45 * RandomStream(at(shifted / width, y / height)).uniform();
}

// Each grain at full size and then at each half of that.
using Pyramid = std::array<std::vector<std::uint8_t>, tile_bits>;

std::array<Pyramid, grain_count> make_grains() {
  const RandomStream random = RandomStream(0).fork("grains");
  std::array<Field2d, 6> octaves;
  for (std::size_t i = 0; i < octaves.size(); ++i) octaves[i] = noise(4 << i, 4 << i, random.fork(i));
  const Field2d streaks = noise(128, 4, random.fork("streaks"));
  std::array<Pyramid, grain_count> grains;
  for (int y = 0; y < tile; ++y) {
    for (int x = 0; x < tile; ++x) {
      const auto n = [&](std::size_t octave) { return octaves[octave][at(x, y)]; };
      const double rough = 0.2 * (n(3) + n(4) + n(5));
      const double broad = 0.4 * n(0) + 0.25 * n(1) + 0.12 * n(2);
      const double streak = streaks[at(x + static_cast<int>(6 * n(0) + 8), y)];
      const std::array<double, grain_count> values{0.45 + rough + 0.4 * broad,
                                                   0.4 + broad + 0.2 * rough,
                                                   4 * (broad + 0.3 * n(2) + rough) - 0.3,
                                                   1.3 - 4 * std::abs(n(2) + 0.5 * n(3)),
                                                   0.45 + 0.4 * streak + 0.4 * broad,
                                                   masonry(x, y, 32, 16, 16) + 0.4 * rough,
                                                   masonry(x, y, 64, 32, 24) + 0.6 * rough + 0.3 * broad,
                                                   masonry(y, x, tile, 32, 96) + 0.15 * streak,
                                                   masonry(x, y, 32, 32, 0)};
      for (std::size_t i = 0; i < grain_count; ++i)
        grains[i][0].push_back(static_cast<std::uint8_t>(255 * std::clamp(values[i], 0.0, 1.0)));
    }
  }
  for (Pyramid& pyramid : grains) {
    for (std::size_t level = 1; level < pyramid.size(); ++level) {
      const int size = tile >> level;
      const auto finer = [&](int x, int y) { return pyramid[level - 1][at(x, y, 2 * size)]; };
      for (int y = 0; y < 2 * size; y += 2) {
        for (int x = 0; x < 2 * size; x += 2) {
          pyramid[level].push_back(static_cast<std::uint8_t>(
              (finer(x, y) + finer(x + 1, y) + finer(x, y + 1) + finer(x + 1, y + 1)) / 4));
        }
      }
    }
  }
  return grains;
}

// For each row, the columns [first, last) that are inside a convex polygon.
std::vector<std::pair<int, int>> spans_of(std::span<const Point> region, Pixels pixels) {
  std::vector<std::pair<int, int>> spans(static_cast<std::size_t>(pixels.height), {pixels.width, 0});
  const auto nearest = [](double value, int most) {
    return static_cast<int>(std::clamp<double>(value + 0.5, 0, most));
  };
  for (std::size_t i = 0; i < region.size(); ++i) {
    const auto [top, bottom] =
        std::ranges::minmax({region[i], region[(i + 1) % region.size()]}, {}, &Point::y);
    for (int y = nearest(top.y, pixels.height); y < nearest(bottom.y, pixels.height); ++y) {
      const int x =
          nearest(top.x + (bottom.x - top.x) * (y + 0.5 - top.y) / (bottom.y - top.y), pixels.width);
      auto& [first, last] = spans[static_cast<std::size_t>(y)];
      first = std::min(first, x);
      last = std::max(last, x);
    }
  }
  return spans;
}

}  // namespace

void apply_stain(const Stain& stain, std::span<const Point> region, Pixels pixels) {
  static const auto grains = make_grains();
  const Homography tile_from_image = stain.image_from_tile.inverse();
  const auto& m = tile_from_image.m;
  const double step = std::max(length({m[0], m[3]}), length({m[1], m[4]}));
  std::size_t level = 0;
  while (level + 1 < tile_bits && step * (tile >> level) > 1.4) ++level;
  const std::uint8_t* texels = grains.at(static_cast<std::size_t>(stain.grain))[level].data();
  const std::uint32_t size = std::uint32_t{tile} >> level;
  // Positions have 16 bits after the point, and wrap with the tile.
  const auto fixed = [&](double tiles) {
    return static_cast<std::uint32_t>(std::llround(tiles * size * 65536));
  };
  const auto byte = [](double share) {
    return static_cast<std::uint32_t>(std::clamp(share, 0.0, 1.0) * 255);
  };
  const std::uint32_t red_blue = byte(stain.colour.r) | byte(stain.colour.b) << 16U;
  const std::uint32_t green = byte(stain.colour.g) << 8U;
  const std::uint32_t opacity = byte(stain.opacity);
  const std::uint32_t du = fixed(m[0]);
  const std::uint32_t dv = fixed(m[3]);

  const auto spans = spans_of(region, pixels);
  for (int y = 0; y < pixels.height; ++y) {
    const auto [first, last] = spans[static_cast<std::size_t>(y)];
    const Point start = tile_from_image({first + 0.5, y + 0.5});
    std::uint32_t u = fixed(start.x) - 32768;
    std::uint32_t v = fixed(start.y) - 32768;
    std::uint8_t* out = pixels.data + (std::ptrdiff_t{y} * pixels.width + first) * 4;
    for (int x = first; x < last; ++x, u += du, v += dv, out += 4) {
      const std::uint32_t left = (u >> 16U) & (size - 1);
      const std::uint32_t right = (left + 1) & (size - 1);
      const std::uint32_t above = ((v >> 16U) & (size - 1)) * size;
      const std::uint32_t below = (above + size) & (size * size - 1);
      const std::uint32_t fx = (u >> 8U) & 255U;
      const std::uint32_t fy = (v >> 8U) & 255U;
      const std::uint32_t upper = texels[above + left] * (256 - fx) + texels[above + right] * fx;
      const std::uint32_t lower = texels[below + left] * (256 - fx) + texels[below + right] * fx;
      const std::uint32_t share = ((upper * (256 - fy) + lower * fy) * opacity) >> 24U;
      std::uint32_t pixel = 0;
      std::memcpy(&pixel, out, 4);
      pixel = (((pixel & 0xFF00FFU) * (256 - share) + red_blue * share) >> 8U & 0xFF00FFU) |
              (((pixel & 0xFF00U) * (256 - share) + green * share) >> 8U & 0xFF00U);
      std::memcpy(out, &pixel, 4);
    }
  }
}

}  // namespace clocksmith
