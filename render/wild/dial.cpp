#include <algorithm>
#include <cmath>

#include "render/wild/dial_details.hpp"
#include "render/wild/parts.hpp"

namespace clocksmith {
namespace {

using enum Material;

constexpr std::array<std::string_view, 12> roman_texts{"I",   "II",   "III", "IIII", "V",  "VI",
                                                       "VII", "VIII", "IX",  "X",    "XI", "XII"};

// -1 for a numeral of the lower half that is turned to be read.
double facing(int hour, bool feet_down) {
  return feet_down && hour > 3 && hour < 9 ? -1 : 1;
}

// One dial, from its edge inwards: the minute track, the band of the hours, and the middle.
class DialPainter {
 public:
  DialPainter(const WildClock& clock, Brush& brush)
      : clock_(clock),
        dial_(clock.dial),
        brush_(brush),
        heavy_(clock.kind == ClockKind::tower || clock.kind == ClockKind::post) {
    RandomStream random = part("layout");
    if (random.chance(0.7)) marks_ = dial_.rim;
    edge_ = 1 - random.uniform({0, heavy_ ? 0.07 : 0.12});
    track_ = edge_ - (random.chance(0.82) ? random.uniform({0.035, 0.11}) : 0);
    band_ = track_ - random.uniform({0.005, 0.05});
    Range height{0.08, 0.28};
    if (dial_.numerals == NumeralKind::arabic) height = {0.11, 0.27};
    if (dial_.numerals == NumeralKind::roman) height = heavy_ ? Range{0.2, 0.36} : Range{0.14, 0.3};
    inner_ = band_ - random.uniform(height);
    line_ = heavy_ ? random.uniform({0.012, 0.042}) : random.uniform({0.005, 0.018});
    if (auto own = random.fork("varied"); dial_.varied) {
      const double margin = own.chance(0.3) ? own.uniform({0, 0.1}) : 0;
      for (double* radius : {&edge_, &track_, &band_, &inner_}) *radius -= margin;
      inner_ = std::max(0.38, band_ - (band_ - inner_) * own.uniform({0.85, 1.45}));
    }
  }

  void paint() {
    face();
    const DialLayout layout{marks_, edge_, track_, band_, inner_};
    if (dial_.patterned) pattern();
    if (dial_.varied) draw_hour_grounds(clock_, layout, brush_);
    if (dial_.picture) picture();
    if (dial_.tracery) tracery();
    if (dial_.chapter_ring) chapter_ring();
    if (track_ < edge_) minute_track();
    hours();
    if (dial_.sub_dials) sub_dials();
    if (dial_.date_window) dial_.varied ? draw_calendar(clock_, brush_) : date_window();
    if (dial_.lettering) lettering();
    if (dial_.varied) draw_dial_signs(clock_, layout, brush_);
    if (RandomStream random = part("keyholes"); clock_.kind == ClockKind::mantel && random.chance(0.6)) {
      const Point hole{random.uniform({0.25, 0.42}), random.uniform({0.05, 0.3})};
      for (const double sign : {-1.0, 1.0}) brush_.spot({sign * hole.x, hole.y}, 0.055);
      brush_.fill({0.1, 0.08, 0.05});
    }
  }

 private:
  RandomStream part(std::string_view name) const { return clock_.detail.fork(name); }

  // The point at the edge for a minute mark.
  Point mark(int minute) const {
    const Point way = minute_direction(minute);
    return way * marks_.reach(way);
  }

  void face() {
    RandomStream random = part("face");
    const Polygon wall = Rim{CaseShape::square}.outline(1.6, 1);
    clock_.bare ? brush_.polygon(wall) : brush_.plate(dial_.rim, 1.01);
    brush_.fill(dial_.face);
    if (dial_.centre) {
      brush_.plate(marks_, random.chance(0.75) ? inner_ - 0.02 : random.uniform({0.2, 0.5}));
      brush_.fill(*dial_.centre);
    }
    if (!dial_.worn) return;
    constexpr std::array grains{Grain::plaster, Grain::clouds, Grain::clouds, Grain::blotches,
                                Grain::wood,    Grain::blocks, Grain::bricks};
    const Grain grain = grains.at(random.below(clock_.kind == ClockKind::tower ? 7 : 5));
    const Rgb dirt = mix(lit(dial_.face, random.uniform({-0.8, 0.4})), colour_of(stone, random), 0.3);
    const double opacity = std::min(random.uniform({0.15, 0.8}), faint(dirt));
    const double tile = random.uniform({1.5, 5});
    brush_.stain(clock_.bare ? wall : dial_.rim.outline(1, 20), grain, dirt, opacity, tile,
                 random.fork("grain"));
  }

  // The opacity up to which a colour on the face leaves the hands the plainest thing there.
  double faint(Rgb colour) const {
    return 0.6 * contrast(clock_.movement.minute_hand.colour, dial_.face) /
           std::max(0.05, contrast(colour, dial_.face));
  }

  // Engraving, openwork or mosaic, about as bold as the hands but in small pieces.
  void pattern() {
    RandomStream random = part("pattern");
    const Rgb colour =
        random.chance(0.6) ? dial_.ink : colour_of({gold, black, white, vivid, leaves}, random);
    const double size = random.chance(0.7) ? inner_ - 0.03 : 1;
    const double opacity = std::min(1.0, faint(colour) * random.uniform({0.7, 1.5}));
    constexpr std::array grains{Grain::carving, Grain::carving, Grain::blotches, Grain::tiles, Grain::bricks};
    const Grain grain = grains.at(random.below(grains.size()));
    const double tile = random.uniform({1, 3.5});
    brush_.stain(marks_.outline(size, 20), grain, colour, opacity, tile, random.fork("grain"));
  }

  void picture() {
    RandomStream random = part("picture");
    for (int count = random.integer(2, 9); count > 0; --count) {
      const Point centre{random.within(0.42), random.within(0.42)};
      const double size = random.uniform({0.06, 0.36});
      if (random.chance(0.5)) {
        brush_.spot(centre, size);
      } else {
        brush_.bar(centre, centre + Point{random.within(0.25), random.within(0.25)}, size);
      }
      const Rgb colour = colour_of({vivid, vivid, pastel, gold, leaves, black, white}, random);
      // A bold shape is too small to hide a hand, or of a colour that the hands show against.
      const bool bold = size < 0.13 || contrast(colour, clock_.movement.minute_hand.colour) > 0.35;
      brush_.fill(colour, bold ? 1 : std::min(1.0, faint(colour)));
    }
  }

  // The iron of a skeleton dial: spokes, a star, a rose or rings, all thinner than the hands.
  void tracery() {
    RandomStream random = part("tracery");
    const double outer = inner_ - 0.02;
    const double hub = outer * random.uniform({0.25, 0.65});
    const double width = std::min(line_ * random.uniform({0.4, 1}), clock_.movement.minute_hand.width * 0.4);
    constexpr std::array counts{4, 6, 8, 12, 12, 12};
    const int count = counts.at(random.below(counts.size()));
    const double step = 360.0 / count;
    const double start = random.chance(0.5) ? 0 : step / 2;
    const auto pattern = random.below(6);
    for (int i = 0; i < count; ++i) {
      const auto point = [&](double steps, double radius) {
        return direction({start + (i + steps) * step}) * radius;
      };
      if (pattern == 0) brush_.bar({}, point(0, outer), width);
      if (pattern == 1) brush_.bar(point(0, hub), point(0, edge_), width);
      if (pattern == 2) brush_.bar(point(0, outer), point(count > 4 ? count / 3.0 : 1, outer), width);
      if (pattern == 3) brush_.hoop(point(0, (outer + hub) / 2), (outer - hub) / 2, width);
      if (pattern == 4)
        brush_.polygon(
            std::array{point(-0.5, hub * 0.6), point(0, outer * 0.85), point(0.5, hub * 0.6), Point{}});
      if (pattern == 5) {
        for (const double side : {-0.5, 0.5}) brush_.bar(point(side, hub), point(0, outer), width);
      }
    }
    if (random.chance(0.6)) brush_.hoop({}, hub, width);
    brush_.hoop({}, outer, width);
    const Rgb colour = random.chance(0.75) ? dial_.ink : colour_of(gold, random);
    brush_.fill(colour, pattern == 4 ? std::min(1.0, faint(colour)) : random.uniform({0.5, 1}));
  }

  void chapter_ring() {
    RandomStream random = part("chapter ring");
    for (const double radius : {edge_, track_, inner_ - 0.02, inner_ - 0.07}) {
      if (random.chance(radius > inner_ - 0.05 ? 0.8 : 0.2))
        brush_.ring(marks_, radius - line_ / 2, radius + line_ / 2);
    }
    brush_.fill(dial_.ink);
  }

  void minute_track() {
    RandomStream random = part("track");
    const double width = line_ * random.uniform({0.8, 1.5});
    const double hour_width = width * random.uniform({1, 3.5});
    const bool minutes = random.chance(0.85);
    const double low = random.chance(0.2) ? edge_ - width * 1.5 : track_;
    // Marks that are about a pixel apart melt into a ring.
    const bool melted = brush_.scale() < 14;
    if (minutes && melted) {
      brush_.ring(marks_, low, edge_);
      brush_.fill(dial_.ink, std::min(1.0, width * 10));
    }
    for (int minute = 0; minute < 60; minute += minutes && !melted ? 1 : 5) {
      const bool hour = minute % 5 == 0;
      brush_.bar(mark(minute) * (hour ? track_ : low), mark(minute) * edge_, hour ? hour_width : width);
    }
    brush_.fill(dial_.ink);
  }

  // A Roman numeral of thick and thin strokes that fan out from the centre, as on towers.
  void stroked_numeral(int hour, double thick) {
    const std::string_view text = roman_texts.at(static_cast<std::size_t>(hour - 1));
    const Point way = mark(hour * 5);
    const auto span = [&](char letter) { return thick * (letter == 'I' ? 1.7 : 3.1); };
    double total = 0;
    for (const char letter : text) total += span(letter);
    const auto point = [&](double across, bool top) {
      return way * (top ? band_ : inner_) + Point{-way.y, way.x} * (across * (top ? 1.08 : 0.88));
    };
    double left = -total / 2;
    for (const char letter : text) {
      const double middle = left + span(letter) / 2;
      const double top = letter == 'I' ? 0 : thick;
      const double foot = letter == 'X' ? thick : 0;
      brush_.bar(point(middle - top, true), point(middle + foot, false), thick);
      if (letter != 'I') brush_.bar(point(middle + top, true), point(middle - foot, false), thick * 0.45);
      left += span(letter);
    }
    for (const bool top : {false, true})
      brush_.bar(point(-total / 2, top), point(total / 2, top), thick * 0.4);
  }

  void hour_mark(int hour, double outer, double width, bool dots) {
    const Point edge = mark(hour * 5);
    const Point from = edge * (outer - (band_ - inner_));
    const int twelve = dial_.varied && hour == 12 ? part("twelve").integer(0, 3) : 3;  // 3 is a plain mark
    if (twelve < (heavy_ ? 1 : 3)) {
      const Point side{std::max(0.04, width), 0};
      if (twelve == 0) brush_.polygon(std::array{edge * outer - side * 2, edge * outer + side * 2, from});
      for (const double sign : {-0.8, 0.8}) {
        if (twelve > 0) brush_.bar(from + side * sign, edge * outer + side * sign, width);
      }
    } else if (dots && hour % 3 != 0) {
      brush_.spot(edge * (outer - 0.07), 0.025 + width / 2);
    } else {
      brush_.bar(from, edge * outer, width * (hour % 3 == 0 ? 1.25 : 1));
    }
  }

  void hours() {
    RandomStream random = part("hours");
    const Font& font = brush_.font(random.fork("font"));
    const bool roman = dial_.numerals == NumeralKind::roman;
    const bool stroked = random.chance(heavy_ ? 0.75 : 0.45) && roman;
    const bool radial = random.chance(roman ? 0.88 : 0.07) && (roman || !clock_.rotated);
    int every = random.chance(roman ? 0.05 : 0.15) ? 3 : 1;
    const double height = band_ - inner_;
    double thick = random.uniform({0.018, 0.042});
    const double narrowing = roman ? random.uniform({0.35, 0.8}) : random.uniform({0.65, 1.1});
    const double index_width = random.uniform({0.02, heavy_ ? 0.11 : 0.08});
    const bool dots = random.chance(0.2);
    const bool four_strokes = random.chance(0.7);
    const double outer = dial_.numerals == NumeralKind::none && random.chance(0.6) ? edge_ : band_;
    bool feet_down = false;
    if (auto own = random.fork("varied"); dial_.varied) {
      if (own.chance(clock_.kind == ClockKind::watch ? 0.4 : 0.06))
        every = std::array{2, 3, 6, 12}.at(own.below(4));
      thick *= own.uniform({0.5, 1.1});
      feet_down = own.chance(roman ? 0.1 : 0.6);
    }
    for (int hour = 1; hour <= 12; ++hour) {
      const Point way = minute_direction(hour * 5);
      const Point edge = mark(hour * 5);
      if (dial_.numerals == NumeralKind::none || hour % every != 0) {
        hour_mark(hour, outer, index_width, dots);
      } else if (stroked) {
        stroked_numeral(hour, thick);
      } else {
        const double pixels = height * brush_.scale();
        const Outline& outline = roman && four_strokes && hour == 4 ? font.four_strokes(pixels)
                                                                    : font.numeral(hour, roman, pixels);
        const double width = std::min(narrowing, 0.46 * (inner_ + height / 2) / (height * outline.width));
        const Point inset = radial ? way : Point{way.x * std::max(0.8, outline.width * width), way.y};
        brush_.glyph(outline, edge * band_ - inset * (height / 2), height, width,
                     radial ? way * facing(hour, feet_down) : Point{0, -1});
      }
    }
    brush_.fill(dial_.ink);
  }

  void sub_dials() {
    RandomStream random = part("sub-dials");
    const double radius = random.uniform({0.16, 0.26});
    RandomStream own = random.fork("varied");
    const bool inverted = dial_.varied && own.chance(0.4);
    const double turn = dial_.varied && own.chance(0.3) ? 90 : 0;
    const Rgb ground = mix(dial_.face, dial_.ink, random.uniform({0, 0.35}) + (inverted ? 0.6 : 0));
    const int count = clock_.kind == ClockKind::watch ? random.integer(1, 3) : 1;
    for (int i = 0; i < count; ++i) {
      const Point centre =
          direction({turn + (count == 2 ? 90.0 + 180 * i : 180.0 + 90 * (i == 2 ? -1 : i))}) * (radius + 0.2);
      brush_.spot(centre, radius);
      brush_.fill(ground);
      brush_.hoop(centre, radius, 0.01);
      for (int minute = 0; minute < 60; minute += 5) {
        const Point way = minute_direction(minute) * radius;
        brush_.bar(centre + way * 0.78, centre + way, 0.014);
      }
      brush_.bar(centre, centre + direction({random.uniform({0, 360})}) * (radius * 0.9), 0.018);
      brush_.fill(inverted ? dial_.face : dial_.ink);
    }
  }

  void date_window() {
    RandomStream random = part("date");
    const Point centre = random.chance(0.75) ? Point{0.64, 0} : Point{0, 0.5};
    const Point half{random.uniform({0.1, 0.2}), 0.085};
    const Rgb ground = colour_of({white, white, silver, black}, random);
    brush_.rectangle(centre - half, centre + half);
    brush_.fill(ground);
    brush_.glyph(
        brush_.font(random.fork("font")).numeral(random.integer(1, 12), false, 0.12 * brush_.scale()), centre,
        0.12, 1);
    brush_.fill(standing_out(dial_.ink, ground, 0.5));
  }

  void lettering() {
    RandomStream random = part("lettering");
    const double largest = random.chance(0.2) ? 0.17 : 0.08;
    for (int line = random.integer(0, 2); line >= 0; --line) {
      const double height = random.uniform({0.035, largest});
      const double y = line == 0 ? -random.uniform({0.25, 0.42}) : 0.12 + 0.17 * line;
      const double width = std::min(height * random.uniform({4, 9}), 1.5 * inner_);
      brush_.word({0, y}, height, width, random.fork(static_cast<std::uint64_t>(line)));
    }
    brush_.fill(random.chance(0.8) ? dial_.ink : colour_of({red, vivid, gold}, random));
  }

  const WildClock& clock_;
  const WildDial& dial_;
  Brush& brush_;
  bool heavy_;  // made to be read from afar
  Rim marks_;   // the line that the marks follow
  double edge_, track_, band_, inner_;
  double line_;
};

}  // namespace

void draw_dial(const WildClock& clock, Brush& brush) {
  brush.work_on(clock.frame_from_plane(-clock.recess));
  DialPainter(clock, brush).paint();
}

}  // namespace clocksmith
