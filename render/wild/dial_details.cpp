#include "render/wild/dial_details.hpp"

#include <algorithm>

namespace clocksmith {
namespace {

using enum Material;

// A keyhole, an emblem or a lamp's reflection: as bold as a hand, but clear of the hub.
void draw_blemish(const WildClock& clock, RandomStream random, Brush& brush) {
  const Point way = direction({random.chance(0.4) ? 180 : random.uniform({0, 360})});
  const Point centre = way * random.uniform({0.28, 0.5});
  const double size = random.uniform({0.05, 0.16});
  if (random.chance(0.4)) {
    brush.spot(centre, size * 0.7);
  } else {
    const auto nearby = [&] { return centre + Point{random.within(size), random.within(size)}; };
    for (int strokes = random.integer(2, 5); strokes > 0; --strokes) {
      const std::array ends{nearby(), nearby()};
      brush.bar(ends[0], ends[1], size * random.uniform({0.3, 0.9}));
    }
  }
  brush.fill(random.chance(0.6) ? clock.movement.minute_hand.colour
                                : colour_of({white, black, gold, vivid}, random));
}

}  // namespace

void draw_hour_grounds(const WildClock& clock, const DialLayout& layout, Brush& brush) {
  RandomStream random = clock.detail.fork("hour grounds");
  if (!random.chance(0.2)) return;
  const double height = layout.band - layout.inner;
  if (random.chance(0.7)) {
    brush.ring(layout.marks, layout.inner - 0.02, random.chance(0.5) ? layout.edge : layout.track);
  } else {
    for (int minute = 0; minute < 60; minute += 5) {
      const Point way = minute_direction(minute);
      brush.spot(way * (layout.marks.reach(way) * layout.band - height / 2), std::min(0.17, height * 0.7));
    }
  }
  brush.fill(
      standing_out(colour_of({white, cream, gold, silver, black, deep}, random), clock.dial.ink, 0.35));
}

void trace_minute_numerals(const Rim& rim, double size, double height, int step, RandomStream random,
                           Brush& brush) {
  const Font& font = brush.font(random.fork("font"));
  const bool radial = random.chance(0.6);
  const double pixels = height * brush.scale();
  for (int minute = step; minute <= 60; minute += step) {
    const Point way = minute_direction(minute);
    const Point up = radial ? way : Point{0, -1};
    for (const auto& [digit, side] : {std::pair{minute / 10, -0.36}, std::pair{minute % 10, 0.36}}) {
      const Outline& outline =
          digit == 0 ? font.letter('O' - 'A', pixels) : font.numeral(digit, false, pixels);
      brush.glyph(outline, way * (rim.reach(way) * size) + Point{-up.y, up.x} * (side * height), height,
                  std::min(1.0, 0.65 / outline.width), up);
    }
  }
}

void draw_calendar(const WildClock& clock, Brush& brush) {
  RandomStream random = clock.detail.fork("calendar");
  const Point way = direction({std::array{90.0, 90.0, 90.0, 90.0, 90.0, 135.0, 180.0}.at(random.below(7))});
  const Point date = way * random.uniform({0.58, 0.78});
  const double height = random.uniform({0.1, 0.19});
  const Point half{height * 0.85, height * 0.7};
  const bool day = random.chance(0.3) && way.x > 0.9;
  const Point from = date - half - Point{day ? 0.26 : 0};
  const Rgb ground = random.chance(0.7) ? colour_of(white, random) : clock.dial.face;
  const Point frame = Point{1, 1} * random.uniform({0.005, 0.03});
  brush.rectangle(from - frame, date + half + frame);
  brush.fill(clock.dial.ink);
  brush.rectangle(from, date + half);
  brush.fill(ground);
  const Font& font = brush.font(random.fork("font"));
  for (const double side : {-0.38, 0.38})
    brush.glyph(font.numeral(random.integer(1, side < 0 ? 2 : 9), false, height * brush.scale()),
                date + Point{side * height}, height, 0.9);
  if (day) brush.word({from.x + 0.14, date.y}, std::min(height, 0.1), 0.27, random.fork("day"));
  brush.fill(standing_out(clock.dial.ink, ground, 0.6));
}

void draw_dial_signs(const WildClock& clock, const DialLayout& layout, Brush& brush) {
  RandomStream random = clock.detail.fork("signs");
  if (const double room = 1 - layout.edge; room > 0.085 && random.chance(0.6))
    trace_minute_numerals(layout.marks, 1 - room / 2, room * 0.65, 5, random.fork("minutes"), brush);
  if (clock.dial.lettering && random.chance(0.5)) {
    const Point mark{0, -random.uniform({0.42, 0.55})};
    const double height = random.uniform({0.07, 0.15});
    const Font& font = brush.font(random.fork("mark"));
    brush.glyph(font.letter(random.below(Font::letters), height * brush.scale()), mark, height, 1.2);
    if (random.chance(0.25)) brush.bar(mark - Point{height * 1.6}, mark + Point{height * 1.6}, height * 0.4);
    for (int line = clock.kind == ClockKind::watch ? random.integer(0, 4) : 0; line > 0; --line) {
      const double y = line == 4 ? -0.2 : 0.2 + 0.09 * line;
      brush.word({0, y}, 0.05, random.uniform({0.3, 0.7}), random.fork(static_cast<std::uint64_t>(line)));
    }
  }
  if (random.chance(0.15)) {
    const double height = random.uniform({0.06, 0.14});
    const double radius = layout.inner - height * random.uniform({0.9, 1.5});
    const Font& font = brush.font(random.fork("arc"));
    for (const double side : {1.0, -1.0}) {
      for (int half = random.integer(2, 5), i = -half; i <= half; ++i) {
        const Point way = direction({i * std::min(18.0, 50 * height / radius)});
        const Point up{way.x * side, way.y};
        brush.glyph(font.letter(random.below(Font::letters), height * brush.scale()), up * (radius * side),
                    height, 0.8, up);
      }
      if (random.chance(0.4)) break;
    }
  }
  if (random.chance(0.06)) {
    // An advertisement.
    for (const double y : {-0.3, 0.32}) {
      const double height = random.uniform({0.14, 0.26});
      brush.word({0, y}, height, 1.7 * layout.inner, random.fork(random.bits()));
    }
  }
  brush.fill(clock.dial.ink);
  if (random.chance(0.15)) draw_blemish(clock, random.fork("blemish"), brush);
}

}  // namespace clocksmith
