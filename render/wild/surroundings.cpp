#include <algorithm>

#include "render/wild/parts.hpp"

namespace clocksmith {
namespace {

using enum Material;

// Windows, frames, shelves, pipes and round things, on the wall's plane. Some are rings, which are not
// clocks.
void draw_clutter(const WildDescription& scene, Rgb wall, double reach, RandomStream random, Brush& brush) {
  const Point middle = scene.frame_from_wall.inverse()({0.5, 0.5});
  for (int count = random.integer(2, 9) * (scene.whole ? 5 : 1); count > 0; --count) {
    const Point place = middle + Point{random.within(reach), random.within(reach)};
    const Point size = Point{random.uniform({0.1, 1}), random.uniform({0.1, 1})} * (0.5 + reach * 0.15);
    const Rgb own = scene.outdoors
                        ? colour_of({black, black, stone, stone, brick, sky, leaves, white}, random)
                        : colour_of({black, wood, wood, white, cream, silver, vivid, deep}, random);
    const Rgb colour = mix(wall, own, random.uniform({0.4, 1}));
    const double thin = random.uniform({0.03, 0.16});
    switch (random.below(10)) {
      case 0:
        brush.bar(place - Point{reach * 2, 0}, place + Point{reach * 2, 0}, size.y * 0.5);
        break;
      case 1:
        brush.bar(place - Point{0, reach * 2}, place + Point{0, reach * 2}, size.x * 0.5);
        break;
      case 2:
        brush.bar(place, place + Point{random.within(reach), random.within(reach)}, thin);
        break;
      case 3:
        brush.hoop(place, size.x * 0.6, thin * 2);
        break;
      case 4:
        brush.word(place, size.y * 0.5, size.y * 2, random.fork(static_cast<std::uint64_t>(count)));
        break;
      case 5:
        for (const double x : {-1.0, 1.0}) {
          for (const double y : {-1.0, 1.0})
            brush.rectangle(place + Point{x, y} * (thin / 3), place + Point{x * size.x, y * size.y});
        }
        break;
      case 6:
        brush.spot(place, size.x * 0.7);
        break;
      default:
        brush.rectangle(place - size, place + size);
    }
    brush.fill(colour);
  }
}

}  // namespace

void draw_surroundings(const WildDescription& scene, Brush& brush) {
  if (scene.photo) return;
  RandomStream random = scene.detail.fork("surroundings");
  brush.work_on(scene.frame_from_wall);
  const Rgb wall =
      scene.outdoors
          ? colour_of({sky, sky, sky, stone, stone, brick, leaves, black}, random)
          : colour_of({white, white, white, cream, cream, pastel, stone, wood, black, deep, vivid}, random);
  brush.clear(wall);
  const double reach = 0.6 / scene.lighting.radius;
  if (scene.texture) {
    Polygon everything = corners_of({-1, -1}, {2, 2});
    for (Point& p : everything) p = scene.frame_from_wall.inverse()(p);
    const auto grain = static_cast<Grain>(random.below(random.chance(0.4) ? 2 : 9));
    const Rgb colour = lit(wall, random.uniform({-0.9, 0.6}));
    const double opacity = random.uniform({0.2, 1});
    const double tile = random.uniform({2, 8});
    brush.stain(everything, grain, colour, opacity, tile, random.fork("grain"));
  }
  if (scene.jumble)
    draw_jumble(scene.frame_from_wall.inverse()({0.5, 0.5}), reach, wall, random.fork("jumble"), brush);
  if (scene.clutter) draw_clutter(scene, wall, reach, random.fork("clutter"), brush);
}

}  // namespace clocksmith
