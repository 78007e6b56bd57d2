#include <algorithm>
#include <cmath>
#include <ranges>

#include "render/wild/parts.hpp"

namespace clocksmith {
namespace {

// A hand that points along +x. In a profile, x is the distance from the centre and y is half the width there.
struct Blade {
  Polygon profile;
  Polygon slot;                    // cut out of it, or filled with luminous paint
  std::vector<Point> hoops;        // x is the place and y the radius
  std::vector<Polygon> ornaments;  // more profiles
};

// Both hands of a pair get the same `random`, so that they match.
Blade blade_of(const WildClock& clock, const Hand& hand, bool hour, RandomStream random) {
  const double w = hand.width / 2;
  const double l = hand.length;
  const double a = random.uniform();
  const double b = random.uniform();
  const double tip = std::min(w, 0.008);
  const double bulb = std::min(0.13, w * (1.5 + a) + 0.02);
  const double at = l * (0.6 + 0.14 * b);
  const Polygon slender{
      {0, w * 0.75}, {l * 0.2, w * 0.65}, {l * 0.5, w * (0.75 + 0.5 * a)}, {l * 0.8, w * 0.6}, {l, tip}};
  const Polygon spade{
      {0, w * 0.75}, {at - bulb, w * 0.55},          {at - bulb * 0.7, bulb * 0.8},
      {at, bulb},    {at + bulb * 0.8, bulb * 0.55}, {std::min(l - 0.02, at + bulb * 1.6), w * 0.4},
      {l, tip}};
  switch (hour ? clock.hour_shape.value_or(clock.hand_shape) : clock.hand_shape) {
    case HandShape::baton:
      return {{{0, w}, {l - w * 3 * a, w}, {l, b < 0.5 ? w : tip}}};
    case HandShape::taper:
      return {{{0, w * 1.25}, {l, w * (0.25 + 0.55 * a)}}};
    case HandShape::dauphine:
      return {{{0, w * 1.2}, {l * (0.05 + 0.25 * a), w * 1.7}, {l, tip}}};
    case HandShape::leaf:
      return {{{0, w * 0.5},
               {l * 0.12, w * 0.6},
               {l * (0.3 + 0.1 * a), w * 1.3},
               {l * 0.52, w * 1.4},
               {l * 0.75, w * 0.9},
               {l, tip}}};
    case HandShape::sword:
      return {{{0, w * 0.6}, {l * (0.6 + 0.25 * a), w * 1.45}, {l, tip}}};
    case HandShape::spade:
      if (hour) return {spade};
      if (b < 0.75) return {slender};
      return {{{0, w * 0.8}, {l * 0.74, w * 0.6}, {l * 0.8, bulb * 0.7}, {l * 0.9, w * 0.6}, {l, tip}}};
    case HandShape::breguet:
      return {{{0, w * 0.9}, {l * 0.7, w * 0.6}, {l, tip}}, {}, {{l * 0.72, bulb * (hour ? 0.8 : 0.6)}}};
    case HandShape::cathedral:
      if (hour) return {spade, {{at - bulb * 0.6, 0}, {at, bulb * 0.6}, {at + bulb * 0.8, 0}}};
      return {{{0, w * 0.7}, {l * 0.7, w * 1.4}, {l * 0.82, w * 0.5}, {l, tip}},
              {{l * 0.25, w * 0.2}, {l * 0.68, w * 0.7}, {l * 0.76, 0}}};
    case HandShape::skeleton:
      return {{{0, w * (0.8 + 0.6 * a)}, {l * 0.87, w * 1.4}, {l, tip}},
              {{l * (0.2 + 0.3 * b), w * 0.5}, {l * 0.85, w * 0.65}}};
    case HandShape::arrow:
      return {{{0, w * 0.85}, {l - bulb * 2.2, w * 0.75}, {l - bulb * 2.4, bulb}, {l, 0}}};
    default:
      return {{{0, w * 0.8}, {at + bulb, w * 0.5}, {at + bulb * 1.5, w * 1.2}, {l, tip}},
              {},
              {{at, bulb * (hour ? 0.9 : 0.55)}, {at - bulb * 1.5, bulb * 0.5}}};
  }
}

// A ball, a lozenge, a crescent or a crossbar, which reaches `size` from the place `x`.
Polygon ornament_at(double x, double size, RandomStream& random) {
  const std::array<Polygon, 4> shapes{
      {{{-1, 0}, {-0.7, 0.7}, {0, 1}, {0.7, 0.7}, {1, 0}},
       {{-1.3, 0}, {0, 1}, {1.3, 0}},
       {{-0.1, 0}, {-0.4, 0.6}, {-1.1, 0.8}, {-0.2, 1.1}, {0.5, 0.7}, {0.8, 0}},
       {{-0.3, 1.1}, {0.3, 1.1}}}};
  Polygon profile = shapes.at(random.below(shapes.size()));
  for (Point& p : profile) p = Point{x} + p * size;
  return profile;
}

// The hour hand has the larger ornaments towards its tip, and either may have the heavier tail.
void add_ornaments(const Hand& hand, bool hour, RandomStream random, Blade& blade) {
  const double size = std::min(0.13, 0.03 + hand.width * random.uniform({0.4, 1.1}));
  if (random.chance(0.85)) blade.ornaments.push_back(ornament_at(size * 0.7 - hand.tail, size, random));
  for (int count = random.integer(0, hour ? 3 : 1); count > 0; --count) {
    const double x = hand.length * random.uniform({hour ? 0.4 : 0.25, 0.8});
    const double radius = size * random.uniform(hour ? Range{0.6, 1.1} : Range{0.35, 0.7});
    if (random.chance(0.3)) {
      blade.hoops.push_back({x, radius});
    } else {
      blade.ornaments.push_back(ornament_at(x, radius, random));
    }
  }
}

class HandPainter {
 public:
  HandPainter(const WildClock& clock, const Hand& hand, bool hour, Brush& brush)
      : hand_(hand),
        brush_(brush),
        along_(direction(hand.angle)),
        blade_(blade_of(clock, hand, hour, clock.detail.fork("blade"))) {
    RandomStream random = clock.detail.fork("tail");
    const double root = blade_.profile.front().y;
    const double weight = std::min(0.1, root * random.uniform({1.2, 2}) + 0.012);
    const auto kind = clock.counterweight ? random.below(4) : 4;
    const double t = hand.tail;
    Polygon tail{{-t, root * random.uniform({0.6, 1.15})}};
    if (kind == 0) tail = {{-t, weight}, {-t * 0.45, root * 0.8}};
    if (kind == 1)
      tail = {{-t, weight * 0.3}, {-t * 0.85, weight}, {-t * 0.65, weight}, {-t * 0.45, root * 0.7}};
    if (kind == 2) blade_.hoops.push_back({-t + weight * 0.5, weight * 0.8});
    blade_.profile.insert(blade_.profile.begin(), tail.begin(), tail.end());
    if (clock.ornate_hands) add_ornaments(hand, hour, random.fork(hour ? "hour" : "minute"), blade_);
  }

  void trace(Point offset, bool solid) {
    outline(blade_.profile, offset, 1);
    for (const Polygon& ornament : blade_.ornaments) outline(ornament, offset, 1);
    if (!solid) outline(blade_.slot, offset, -1);
    for (const Point& hoop : blade_.hoops)
      brush_.hoop(offset + along_ * hoop.x, hoop.y, std::max(0.016, hand_.width * 0.42));
  }

  Rgb colour() const { return hand_.colour; }

  void trace_slot() { outline(blade_.slot, {}, 1); }

  // One side of the ridge along a polished hand.
  void trace_facet() { outline(blade_.profile, {}, 1, true); }

 private:
  // Clockwise for a `turn` of 1, and against the clock, as a hole, for -1.
  void outline(const Polygon& profile, Point offset, double turn, bool half = false) {
    if (profile.empty()) return;
    const Point right = Point{-along_.y, along_.x} * turn;
    Polygon corners;
    for (const Point& p : profile) corners.push_back(along_ * p.x - right * p.y);
    for (const Point& p : profile | std::views::reverse)
      corners.push_back(along_ * p.x + right * (half ? 0 : p.y));
    brush_.polygon(corners, offset);
  }

  const Hand& hand_;
  Brush& brush_;
  Point along_;
  Blade blade_;
};

void trace_second_hand(const WildClock& clock, const Hand& hand, Point offset, Brush& brush) {
  RandomStream random = clock.detail.fork("second hand");
  const Point tail = direction(hand.angle) * -hand.tail;
  brush.bar(offset + tail, offset + hand.tip(), hand.width);
  if (random.chance(0.5)) brush.bar(offset + tail, offset + tail * 0.3, hand.width * 2.6);
  if (random.chance(0.12)) {
    const Point centre = offset + hand.tip() * random.uniform({0.55, 0.95});
    brush.spot(centre, random.uniform({0.04, 0.09}));
  }
}

}  // namespace

void draw_hands(const WildClock& clock, Brush& brush) {
  RandomStream random = clock.detail.fork("finish");
  const Hand& minute = clock.movement.minute_hand;
  std::array hands{HandPainter(clock, clock.movement.hour_hand, true, brush),
                   HandPainter(clock, minute, false, brush)};
  const bool luminous =
      random.chance(clock.kind == ClockKind::watch || clock.kind == ClockKind::alarm ? 0.85 : 0.3);
  if (const auto& shadow = minute.shadow) {
    brush.work_on(clock.frame_from_plane(-clock.recess));
    // Soft light gives a second, fainter edge.
    const int edges = random.fork("softness").integer(1, 2);
    for (int edge = 0; edge < edges; ++edge) {
      const Point offset = shadow->offset * (1 - 0.35 * edge);
      for (HandPainter& hand : hands) hand.trace(offset, luminous);
      if (clock.second_hand) trace_second_hand(clock, *clock.second_hand, offset, brush);
      brush.fill(shadow->colour, shadow->opacity / edges);
    }
  }

  brush.work_on(clock.frame_from_plane(0));
  if (RandomStream own = random.fork("alarm"); clock.kind == ClockKind::alarm && own.chance(0.6)) {
    brush.bar({}, direction({own.uniform({0, 360})}) * (minute.length * 0.6), minute.width * 0.35);
    brush.fill(colour_of({Material::red, Material::gold, Material::silver}, own));
  }
  const Rgb paint = colour_of({Material::white, Material::white, Material::cream, Material::pastel}, random);
  RandomStream polish = random.fork("polish");
  for (HandPainter& hand : hands) {
    hand.trace({}, luminous);
    Rgb body = hand.colour();
    Rgb facet = lit(body, random.uniform({-0.6, 0.6}));
    // One side of a polished hand mirrors something as light as the dial.
    if (clock.polished) facet = lit(clock.dial.face, polish.within(0.5));
    if (clock.polished && polish.chance(0.5)) std::swap(body, facet);
    brush.fill(body);
    if (clock.metallic || clock.polished) {
      hand.trace_facet();
      brush.fill(facet);
    }
    if (luminous) {
      hand.trace_slot();
      brush.fill(paint);
    }
  }
  const double hub = std::min(0.12, minute.width * random.uniform({0.5, 1.1}) + 0.015);
  brush.spot({}, hub);
  brush.fill(minute.colour);
  if (clock.second_hand) {
    trace_second_hand(clock, *clock.second_hand, {}, brush);
    brush.spot({}, hub * 0.6);
    brush.fill(clock.second_hand->colour);
  }
  if (random.chance(0.4)) {
    brush.spot({}, hub * 0.5);
    brush.fill(colour_of({Material::gold, Material::silver, Material::black}, random));
  }
}

void draw_bare_hands(const WildClock& clock, Rgb colour, Brush& brush) {
  brush.work_on(clock.frame_from_plane(0));
  HandPainter(clock, clock.movement.hour_hand, true, brush).trace({}, true);
  HandPainter(clock, clock.movement.minute_hand, false, brush).trace({}, true);
  brush.fill(colour);
}

}  // namespace clocksmith
