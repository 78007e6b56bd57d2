#include <algorithm>
#include <cmath>

#include "render/wild/dial_details.hpp"
#include "render/wild/parts.hpp"

namespace clocksmith {
namespace {

// Beads, teeth or the marks of a diver's bezel, all around.
void draw_beading(const WildClock& clock, RandomStream random, Brush& brush) {
  const int count = 12 * random.integer(1, 4);
  const double middle = std::lerp(1.0, clock.case_size, random.uniform({0.45, 0.8}));
  const double half = (clock.case_size - 1) * random.uniform({0.15, 0.4});
  const double width = std::min(2 * half, 6.0 / count * random.uniform({0.15, 0.6}));
  for (int i = 0; i < count; ++i) {
    const Point way = direction({360.0 * i / count});
    const Point edge = way * clock.rim.reach(way);
    brush.bar(edge * (middle - half), edge * (middle + half), width);
  }
  const Rgb colour =
      random.chance(0.35) ? colour_of(Material::gold, random) : lit(clock.case_colour, random.within(0.8));
  brush.fill(standing_out(colour, clock.case_colour, 0.15));
}

}  // namespace

void draw_case_body(const WildClock& clock, Brush& brush) {
  RandomStream random = clock.detail.fork("body");
  const double back = -clock.recess - clock.thickness;
  const Rgb side = lit(clock.case_colour, random.uniform({-0.65, 0.05}));
  brush.work_on(clock.frame_from_plane(back));
  if (clock.kind != ClockKind::post && clock.thickness > 0) {
    brush.plate(clock.rim, clock.case_size, clock.sun * (clock.thickness * 0.6));
    brush.fill({}, random.uniform({0.05, 0.55}));
  }
  // The sides are slices, close enough together to look smooth.
  const int slices =
      1 + static_cast<int>(
              clock.thickness * length({clock.rise[0], clock.rise[1]}) /
              length(clock.movement.frame_from_dial({0, 1}) - clock.movement.frame_from_dial({})) * 8);
  for (int slice = 0; slice < slices; ++slice) {
    brush.work_on(clock.frame_from_plane(back * (slices - slice) / slices));
    brush.plate(clock.rim, clock.case_size);
  }
  brush.work_on(clock.frame_from_plane(0));
  brush.plate(clock.rim, clock.case_size);
  brush.fill(side);
}

void draw_bezel(const WildClock& clock, Brush& brush) {
  RandomStream random = clock.detail.fork("bezel");
  const double size = clock.case_size;
  brush.work_on(clock.frame_from_plane(0));
  brush.plate(clock.rim, size);
  Polygon opening = clock.dial.rim.outline(1, brush.scale());
  std::ranges::reverse(opening);
  brush.polygon(opening);
  brush.fill(clock.case_colour);
  if (clock.kind == ClockKind::illustration) return;

  for (int mouldings = random.integer(0, size > 1.12 ? 4 : 1); mouldings > 0; --mouldings) {
    const double inner = mouldings == 1 ? 1 : random.uniform({1, size - 0.02});
    const double outer = std::min(size, inner + random.uniform({0.015, 0.1}));
    brush.ring(mouldings == 1 ? clock.dial.rim : clock.rim, inner, outer);
    brush.fill(random.chance(0.25)
                   ? colour_of({Material::gold, Material::gold, Material::black, Material::white}, random)
                   : lit(clock.case_colour, random.uniform({-0.8, 0.5})));
  }
  if (clock.ornament && size > 1.08) draw_beading(clock, random.fork("beading"), brush);
  if (auto own = random.fork("figures");
      clock.dial.varied && clock.kind == ClockKind::watch && size > 1.16 && own.chance(0.7)) {
    const Rgb insert = colour_of({Material::black, Material::black, Material::deep, Material::silver}, own);
    brush.ring(clock.rim, 1.02, size - 0.03);
    brush.fill(insert);
    trace_minute_numerals(clock.rim, (1 + size) / 2, std::min(0.16, (size - 1) * 0.55),
                          own.chance(0.6) ? 10 : 5, own.fork("numerals"), brush);
    brush.fill(standing_out(colour_of(Material::white, own), insert, 0.5));
  }
  // Light and shade on the case's curves.
  const double start = random.uniform({0, 360});
  for (int gleams = random.integer(0, 4); gleams > 0; --gleams) {
    const double middle = start + 180.0 * gleams + random.within(40);
    const double half = random.uniform({15, 70});
    const double outer = std::lerp(1.0, size, random.uniform({0.4, 1}));
    brush.gleam(clock.rim, std::lerp(1.0, outer, random.uniform({0, 0.6})), outer,
                {middle - half, middle + half});
    brush.fill(gleams % 2 == 0 ? Rgb{} : Rgb{1, 1, 1}, random.uniform({0.15, 0.65}));
  }
}

}  // namespace clocksmith
