#include <algorithm>
#include <cmath>

#include "render/wild/parts.hpp"

namespace clocksmith {
namespace {

using enum Material;

// Returns its outline, if it is one solid piece.
Polygon trace_thing(Point place, double size, Degrees angle, RandomStream& random, Brush& brush) {
  const Point along = direction(angle) * size;
  const Point across = Point{-along.y, along.x} * random.uniform({0.15, 1});
  const double thin = size * random.uniform({0.04, 0.25});
  Polygon body;
  switch (random.below(12)) {
    case 0:
      brush.bar(place - along * 2.5, place + along * 2.5, thin);
      break;
    case 1:
      brush.hoop(place, size * 0.8, thin);
      break;
    case 2:
      brush.word(place, size * 0.7, size * 2.5, random.fork(random.bits()));
      break;
    case 3:  // railings or windows
      for (int step = -3; step <= 3; ++step)
        brush.bar(place + along * (0.4 * step) - across, place + along * (0.4 * step) + across, thin);
      break;
    case 4:  // branches or limbs
      for (int limbs = random.integer(2, 6); limbs > 0; --limbs)
        brush.bar(place, place + Point{random.within(1.5 * size), random.within(1.5 * size)}, thin);
      break;
    case 5:
    case 6:
    case 7:
      body = {place - along - across, place + along - across, place + along + across, place - along + across};
      break;
    default:
      const int corners = random.chance(0.6) ? 14 : random.integer(3, 6);
      for (int i = 0; i < corners; ++i) {
        const Point way = direction({360.0 * i / corners});
        body.push_back(place + along * way.x + across * way.y);
      }
  }
  if (!body.empty()) brush.polygon(body);
  return body;
}

// Foliage, gravel, crumbs or cloth.
void speckle(const Polygon& region, double reach, RandomStream random, Brush& brush) {
  constexpr std::array grains{Grain::blotches, Grain::blotches, Grain::carving, Grain::plaster, Grain::wood};
  for (int layers = random.integer(1, 2); layers > 0; --layers) {
    const Grain grain = grains.at(random.below(grains.size()));
    const Rgb colour = colour_of({black, black, white, leaves, stone, wood, vivid}, random);
    const double opacity = random.uniform({0.4, 1});
    const double fineness = random.uniform();
    const double tile = reach * (0.3 + 2.7 * fineness * fineness);
    brush.stain(region, grain, colour, opacity, tile, random.fork(static_cast<std::uint64_t>(layers)));
  }
}

// A wheel, a fan or a rose window.
void trace_wheel(RandomStream& random, Brush& brush) {
  const int count = random.chance(0.6) ? random.integer(3, 12) : random.integer(12, 32);
  const double start = random.uniform({0, 360});
  const double twist = random.chance(0.3) ? random.within(40) : 0;
  const double hub = random.uniform({0.05, 0.4});
  const double width = random.uniform({0.15, 1.5}) / count;
  const bool petals = random.chance(0.25) && count > 4;
  for (int i = 0; i < count; ++i) {
    const double angle = start + 360.0 * i / count;
    if (petals) {
      brush.spot(direction({angle}) * 0.65, std::min(0.3, 1.7 / count));
    } else {
      brush.bar(direction({angle + twist}) * hub, direction({angle}), width);
    }
  }
  brush.hoop({}, hub, random.uniform({0.03, 2 * hub}));
}

}  // namespace

// A dead-leaves picture: shapes with sizes from a power law hide one another, which gives the edges, corners
// and blobs of photos at every scale.
void draw_jumble(Point centre, double reach, Rgb ground, RandomStream random, Brush& brush) {
  std::array<Rgb, 5> palette;
  for (Rgb& colour : palette)
    colour =
        colour_of({black, black, white, white, stone, wood, silver, sky, leaves, skin, vivid, deep}, random);
  palette[0] = ground;
  const double least = random.uniform({0.03, 0.14});
  const double lean = random.chance(0.6) ? random.within(15) : random.within(90);
  const double disorder = random.chance(0.5) ? 8 : 180;
  const bool speckled = random.chance(0.45);
  const int count = random.integer(speckled ? 2 : 10, speckled ? 30 : 60);
  const int buried = speckled ? random.integer(0, count - 1) : count;
  for (int i = 0; i < count; ++i) {
    if (i == buried)
      speckle(corners_of(centre - Point{reach, reach}, centre + Point{reach, reach}), reach,
              random.fork("speckle"), brush);
    const Point place = centre + Point{random.within(reach), random.within(reach)} * 0.9;
    const double share = (i + random.uniform()) / count;
    const double size = reach * least / (least + (1 - least) * share) * 0.8;
    const double angle = lean + random.within(disorder);
    const Polygon body = trace_thing(place, size, {angle + 90 * random.integer(0, 1)}, random, brush);
    const Rgb own = palette.at(random.below(palette.size()));
    const Rgb colour = lit(own, random.uniform({-0.6, 0.35}));
    brush.fill(colour);
    if (body.empty() || size < 0.2 * reach) continue;
    const auto grain = static_cast<Grain>(random.below(random.chance(0.5) ? 3 : 9));
    const Rgb shade = lit(colour, random.uniform({-0.9, 0.7}));
    const double tile = size * random.uniform({2, 12});
    brush.stain(body, grain, shade, 0.9, tile, random.fork(static_cast<std::uint64_t>(i)));
  }
}

void draw_decoy_face(const WildClock& decoy, Brush& brush) {
  RandomStream random = decoy.detail.fork("decoy");
  const WildDial& dial = decoy.dial;
  brush.work_on(decoy.frame_from_plane(-decoy.recess));
  brush.plate(dial.rim, 1.01);
  brush.fill(dial.face);
  const auto kind = random.below(8);
  if (kind < 2) {
    draw_jumble({}, random.uniform({0.4, 0.7}), dial.face, random.fork("jumble"), brush);
    return;
  }
  const auto grain = static_cast<Grain>(random.below(9));
  const double opacity = random.uniform({0, 0.7});
  const double tile = random.uniform({1.5, 6});
  brush.stain(dial.rim.outline(1, 20), grain, dial.ink, opacity, tile, random.fork("grain"));
  if (kind >= 6) {
    // A dish, a drain or a cup with a straw.
    if (random.chance(0.7))
      speckle(dial.rim.outline(random.uniform({0.5, 1}), 20), 1.5, random.fork("speckle"), brush);
    const int holes = random.chance(0.4) ? random.integer(5, 30) : 0;
    const double radius = random.uniform({0.5, 0.9});
    for (int i = 0; i < holes; ++i)
      brush.spot(direction({360.0 * i / holes}) * radius, std::min(0.09, 1.2 / holes));
    const Point from{random.within(0.6), random.within(0.6)};
    const Point to = direction({random.uniform({0, 360})}) * 1.05;
    if (holes == 0 && random.chance(0.5)) brush.bar(from, to, random.uniform({0.04, 0.25}));
  }
  if (kind == 2) trace_wheel(random, brush);
  if (kind == 3) {
    for (int rings = random.integer(0, 4); rings > 0; --rings) {
      const Point centre{random.within(0.1), random.within(0.1)};
      const double radius = random.uniform({0.05, 0.85});
      brush.hoop(centre, radius, random.uniform({0.02, 0.25}));
    }
  }
  if (kind == 4) {
    const int lines = random.integer(1, 3);
    const double height = random.uniform({0.5, 1}) / lines;
    for (int line = 0; line < lines; ++line)
      brush.word({0, (line - (lines - 1) / 2.0) * height * 1.25}, height, 1.5,
                 random.fork(static_cast<std::uint64_t>(line)));
  }
  if (kind == 5) {
    // A face, a socket or a button.
    const Point eye{random.uniform({0.25, 0.45}), random.uniform({-0.4, 0})};
    const double size = random.uniform({0.07, 0.2});
    for (const double side : {-1.0, 1.0}) brush.spot({side * eye.x, eye.y}, size);
    brush.bar({-eye.x, 0.45}, {eye.x, 0.45}, random.uniform({0.05, 0.25}));
  }
  brush.fill(dial.ink);
}

}  // namespace clocksmith
