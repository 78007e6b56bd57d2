#include <algorithm>
#include <cmath>

#include "render/wild/colours.hpp"
#include "render/wild/sample.hpp"

// Values are drawn in statements or braced lists only: compilers order function arguments as they please.

namespace clocksmith {
namespace {

using enum Material;

// How a kind of clock changes the style's chances and weights, and what proportions it has.
struct Leaning {
  std::array<double, 3> numerals;
  double dark, chapter_ring, tracery, lettering, complications, second, counterweight, ornament;
  Range case_size, thickness, hand_width;
};

// In the order of ClockKind.
constexpr std::array<Leaning, 7> leanings{
    {{{1.6, 0.6, 0.8}, 0.7, 0.6, 0.15, 1.2, 0.5, 1.7, 0.5, 0.4, {1.02, 1.4}, {0.05, 0.3}, {0.018, 0.07}},
     {{0.3, 1.9, 0.9}, 1.2, 1.8, 2.4, 0.2, 0, 0, 2, 1.6, {1.02, 1.35}, {0, 0.12}, {0.04, 0.11}},
     {{0.9, 1.2, 1}, 0.4, 1.1, 0.6, 1.4, 0, 0.5, 1.6, 1.2, {1.06, 1.4}, {0.25, 0.8}, {0.035, 0.1}},
     {{2, 0.4, 0.5}, 0.6, 0.6, 0, 1.3, 1.2, 2, 0.4, 0.1, {1.05, 1.3}, {0.3, 0.7}, {0.025, 0.075}},
     {{0.9, 1.5, 0.3}, 0.6, 1.7, 0.3, 1.2, 1.2, 0.6, 0.4, 1.5, {1.04, 1.35}, {0.1, 0.4}, {0.018, 0.055}},
     {{0.8, 0.35, 2.4}, 1.5, 0.5, 0, 2.6, 4, 2.6, 0.2, 1, {1.06, 1.45}, {0.15, 0.4}, {0.025, 0.1}},
     {{1.5, 0.6, 1}, 0.6, 0.5, 0.1, 0.3, 0, 1.3, 0.4, 0.2, {1.02, 1.25}, {0, 0}, {0.03, 0.09}}}};

const Leaning& leaning_of(const WildClock& clock) {
  return leanings.at(static_cast<std::size_t>(clock.kind));
}

Rgb sample_case_colour(ClockKind kind, RandomStream& random) {
  switch (kind) {
    case ClockKind::tower:
      return colour_of({stone, stone, stone, black, black, gold, white, brick, verdigris}, random);
    case ClockKind::post:
      return colour_of({black, black, black, verdigris, deep, gold, silver}, random);
    case ClockKind::mantel:
      return colour_of({wood, wood, gold, gold, black, silver}, random);
    case ClockKind::watch:
      return colour_of({silver, silver, silver, gold, black, black, vivid}, random);
    default:
      return colour_of({black, black, black, white, silver, silver, wood, wood, gold, vivid}, random);
  }
}

void sample_case(const WildStyle& style, RandomStream random, WildClock& clock) {
  clock.kind = static_cast<ClockKind>(random.weighted(style.casing.kinds));
  const Leaning& leaning = leaning_of(clock);
  Rim& rim = clock.rim;
  rim.shape = static_cast<CaseShape>(random.weighted(style.casing.shapes));
  rim.corner = std::max(0.0, random.uniform({-0.3, 0.5}));
  const double stretch = random.uniform({1.1, 1.3});
  const bool oblong = random.chance(0.2) && rim.shape == CaseShape::square;
  if (rim.shape == CaseShape::oval || oblong) (random.chance(0.5) ? rim.stretch.x : rim.stretch.y) = stretch;
  // A square or octagonal case often holds a round dial.
  if (!random.chance(0.45) || rim.shape == CaseShape::oval || oblong) clock.dial.rim = rim;
  const double heavy = random.uniform();
  clock.case_size = std::lerp(leaning.case_size.low, leaning.case_size.high, heavy * (0.4 + 0.6 * heavy));
  clock.thickness = random.uniform(leaning.thickness);
  clock.case_colour = sample_case_colour(clock.kind, random);
  clock.ornament = random.chance(style.casing.ornament * leaning.ornament);
  clock.pocket = clock.kind == ClockKind::watch && random.fork("pocket").chance(style.casing.pocket);
  clock.bare = (clock.kind == ClockKind::wall || clock.kind == ClockKind::tower) &&
               random.fork("bare").chance(style.casing.bare);
}

void sample_dial(const WildStyle& style, bool night, RandomStream random, WildClock& clock) {
  const Leaning& leaning = leaning_of(clock);
  WildDial& dial = clock.dial;
  std::array<double, 3> numerals = style.dial.numerals;
  for (std::size_t i = 0; i < numerals.size(); ++i) numerals[i] *= leaning.numerals[i];
  dial.numerals = static_cast<NumeralKind>(random.weighted(numerals));
  dial.chapter_ring = random.chance(style.dial.chapter_ring * leaning.chapter_ring);
  dial.tracery = random.chance(style.dial.tracery * leaning.tracery);
  dial.lettering = random.chance(style.dial.lettering * leaning.lettering);
  dial.date_window = random.chance(style.dial.date_window * leaning.complications);
  dial.sub_dials = random.chance(style.dial.sub_dials * leaning.complications);
  dial.picture = random.chance(style.dial.picture) && clock.kind != ClockKind::post;
  dial.worn = random.chance(style.dial.wear) && clock.kind != ClockKind::illustration;
  dial.backlit = random.chance(style.dial.backlight) && night;
  dial.varied = random.fork("varied").chance(style.dial.varied);
  dial.patterned = random.fork("patterned").chance(style.dial.patterned);
  const bool two_tone = random.chance(style.dial.two_tone);

  if (!random.chance(style.dial.dark * leaning.dark) || dial.backlit) {
    dial.face = colour_of({white, white, white, white, cream, cream, pastel}, random);
  } else if (clock.kind == ClockKind::tower) {
    dial.face = colour_of({black, black, black, deep, deep, stone, stone, brick, gold, verdigris}, random);
  } else {
    dial.face = colour_of({black, black, black, deep, gold, gold, silver, wood, vivid, vivid}, random);
  }
  const bool pale = dial.face.lightness() > random.uniform({0.35, 0.62});
  dial.ink = pale ? colour_of({black, black, black, black, black, black, black, deep, gold, wood}, random)
                  : colour_of({gold, gold, gold, white, white, cream, silver}, random);
  dial.ink = standing_out(dial.ink, dial.face, 0.28);
  if (two_tone) {
    const Rgb other = colour_of({white, cream, gold, silver, black, deep, stone, pastel, wood}, random);
    dial.centre = mix(dial.face, other, random.uniform({0.3, 1}));
  }
}

Rgb sample_hand_colour(const WildStyle& style, WildDial& dial, RandomStream random) {
  const bool faint = random.chance(style.hands.low_contrast);
  Rgb colour = dial.ink;
  if (random.chance(0.35))
    colour = colour_of({black, black, black, black, gold, gold, white, silver, deep, vivid}, random);
  // Against a lit dial, hands are silhouettes.
  colour = standing_out(colour, dial.face, dial.backlit ? 0.62 : random.uniform({0.32, 0.45}));
  if (faint && !dial.backlit)
    colour = mix(dial.face, colour, random.uniform({0.2, 0.32}) / contrast(colour, dial.face));
  // The user's own colours stay as they are, and the dial gives way.
  if (const std::vector<Rgb>& own = style.hands.colours; !own.empty()) {
    colour = own[random.below(own.size())];
    dial.face = standing_out(dial.face, colour, 0.35);
    dial.ink = standing_out(dial.ink, dial.face, 0.3);
  }
  // The centre's colour is changed until the hands contrast with it too.
  const double least = std::min(random.uniform({0.18, 0.36}), 0.9 * contrast(dial.face, colour));
  while (dial.centre && contrast(*dial.centre, colour) < least)
    dial.centre = mix(*dial.centre, dial.face, 0.3);
  return colour;
}

void sample_hands(const WildStyle& style, RandomStream random, WildClock& clock) {
  const Leaning& leaning = leaning_of(clock);
  const ClockTime time = clock.movement.time;
  auto shapes = style.hands.shapes;
  // Watches have slots of luminous paint in their hands.
  if (clock.kind == ClockKind::watch) shapes[static_cast<std::size_t>(HandShape::skeleton)] *= 10;
  clock.hand_shape = static_cast<HandShape>(random.weighted(shapes));
  clock.counterweight = random.chance(style.hands.counterweight * leaning.counterweight);
  clock.metallic = random.chance(style.hands.metallic) && clock.kind != ClockKind::illustration;
  const double height = random.uniform();
  clock.recess = std::lerp(style.hands.height.low, style.hands.height.high, height * height);

  const double seconds = random.within(29.5);
  Hand& minute = clock.movement.minute_hand;
  minute.angle = {time.minute_hand().value + seconds / 10};
  const double shortening = random.uniform();
  minute.length = 0.96 - 0.38 * shortening * (0.5 + 0.5 * shortening);
  if (const auto& own = style.hands.length) minute.length = std::lerp(own->high, own->low, shortening);
  minute.tail = minute.length * random.uniform(clock.counterweight ? Range{0.2, 0.42} : Range{0, 0.26});
  minute.width = random.uniform(style.hands.width.value_or(leaning.hand_width));
  minute.colour = sample_hand_colour(style, clock.dial, random.fork("colour"));
  if (auto own = random.fork("shadow"); own.chance(style.hands.shadow) && !clock.dial.backlit) {
    // A shadow stays fainter than its hand.
    const double most = std::min(
        0.55, 0.7 * contrast(minute.colour, clock.dial.face) / std::max(0.1, clock.dial.face.lightness()));
    minute.shadow = {clock.sun * (clock.recess + 0.015), {}, most * own.uniform({0.25, 1})};
  }

  Hand& hour = clock.movement.hour_hand;
  hour = minute;
  const double slip = random.within(5);
  const double lag = slip + random.within(5);
  const bool out_of_step = random.chance(style.hands.out_of_step);
  hour.angle = {time.hour_hand().value + seconds / 120 + (out_of_step ? lag : 0)};
  hour.length *= random.uniform(style.hands.hour_length.value_or(Range{0.56, 0.82}));
  hour.tail *= random.uniform({0.55, 1});
  hour.width *= random.uniform({1, 1.55});
  // Under the minute hand, it shows on both sides.
  if (std::abs(std::remainder(hour.angle.value - minute.angle.value, 360)) < 8)
    hour.width = std::max(hour.width, minute.width * 1.15 + 0.014);

  if (auto own = random.fork("second"); own.chance(style.hands.second * leaning.second)) {
    Hand& second = clock.second_hand.emplace(minute);
    second.angle = {seconds * 6};
    second.length = std::min(0.97, minute.length * own.uniform({0.88, 1.15}));
    second.tail = own.uniform({0.1, 0.35});
    second.width = std::min(own.uniform({0.007, 0.03}), 0.5 * minute.width);
    if (own.chance(0.5)) second.colour = colour_of({red, red, red, red, gold, silver}, own);
  }
}

// What makes a pair of hands hard to read.
void vary_hands(const WildStyle& style, const RandomStream& random, WildClock& clock) {
  Hand& hour = clock.movement.hour_hand;
  Hand& minute = clock.movement.minute_hand;
  const Rgb face = clock.dial.face;
  const bool watch = clock.kind == ClockKind::watch;
  // Where such hands overlap, only one shows.
  if (auto own = random.fork("alike"); own.chance(style.hands.alike))
    hour.width = minute.width * own.uniform({1, 1.15});
  if (auto own = random.fork("ornate"); own.chance(style.hands.ornate * leaning_of(clock).counterweight)) {
    clock.ornate_hands = true;
    minute.tail = minute.length * own.uniform({0.15, 0.52});
    hour.tail = hour.length * own.uniform({0.1, 0.6});
  }
  if (auto own = random.fork("unmatched"); own.chance(style.hands.unmatched)) {
    if (own.chance(0.6)) clock.hour_shape = static_cast<HandShape>(own.weighted(style.hands.shapes));
    hour.width = std::max(hour.width, std::min(0.17, minute.width * own.uniform({1.1, 2.2})));
    const Rgb other = standing_out(colour_of({black, white, gold, silver, vivid}, own), face, 0.3);
    const bool shows = !clock.dial.centre || contrast(other, *clock.dial.centre) > 0.2;
    if (own.chance(0.35) && shows && style.hands.colours.empty()) hour.colour = other;
    if (clock.second_hand && own.chance(0.5)) {
      if (own.chance(0.75)) clock.second_hand->colour = colour_of(red, own);
      clock.second_hand->width = std::min(0.04, minute.width * own.uniform({0.4, 0.8}));
    }
  }
  clock.polished = style.hands.colours.empty() && !clock.dial.backlit &&
                   random.fork("polished").chance(style.hands.polished * (watch ? 3 : 1));
  // Brass shows against many dials by its hue alone.
  if (auto own = random.fork("brass"); clock.polished && own.chance(0.4)) {
    const Rgb brass = lit(colour_of(gold, own), own.uniform({-0.4, 0}));
    const auto shows_on = [&](Rgb ground) {
      return std::abs(brass.r - ground.r) + std::abs(brass.g - ground.g) + std::abs(brass.b - ground.b) > 0.6;
    };
    if (shows_on(face) && shows_on(clock.dial.centre.value_or(face))) {
      hour.colour = minute.colour = brass;
      clock.polished = false;
      clock.metallic = true;
    }
  }
  if (auto own = random.fork("sunlit"); !watch && !clock.dial.backlit && own.chance(style.hands.sunlit)) {
    const double most = std::min(0.7, 0.85 * contrast(minute.colour, face) / std::max(0.1, face.lightness()));
    hour.shadow = minute.shadow = {clock.sun * own.uniform({0.05, 0.17}), {}, most * own.uniform({0.55, 1})};
  }
}

// A pinhole camera that stands upright, turns to the clock, and then leans.
void sample_view(const WildStyle& style, RandomStream random, WildClock& clock) {
  const bool flat = clock.kind == ClockKind::illustration;
  const bool overhead = clock.kind == ClockKind::tower || clock.kind == ClockKind::post;
  const auto bell = [&](double limit) {
    const double first = random.within(limit);
    return flat ? 0 : (first + random.within(limit)) * 0.6;
  };
  double yaw = bell(style.camera.tilt);
  double pitch = overhead ? -std::abs(bell(style.camera.tilt * 1.2)) : bell(style.camera.tilt * 0.8);
  double roll = bell(style.camera.roll * (clock.kind == ClockKind::watch ? 3.5 : 1));
  if (auto own = random.fork("lean"); own.chance(0.1)) roll *= 2.5;
  if (auto own = random.fork("steep"); own.chance(style.camera.steep) && !flat) {
    yaw = own.within(62);
    pitch = own.uniform({-42, overhead ? 0.0 : 30.0}) * (1 - std::abs(yaw) / 160);
  }
  RandomStream turn = random.fork("turn");
  clock.rotated = turn.chance(style.camera.rotated);
  clock.flipped = turn.chance(style.camera.flipped);
  if (clock.rotated) roll = turn.uniform({30, 330});
  if (clock.rotated || clock.flipped) clock.dial.numerals = NumeralKind::arabic;
  // A watch's crown and strap tell which way is up, whatever its dial has.
  if (auto own = turn.fork("sideways"); clock.kind == ClockKind::watch && own.chance(style.camera.sideways)) {
    clock.rotated = true;
    roll = own.uniform({20, 340});
  }

  const auto turning = [](double degrees, std::size_t from, std::size_t to) {
    const Point way = direction({degrees});
    Homography rotation;
    rotation.m[4 * from] = rotation.m[4 * to] = -way.y;
    rotation.m[3 * to + from] = way.x;
    rotation.m[3 * from + to] = -way.x;
    return rotation;
  };
  const double nearness = random.uniform({0.01, overhead ? 0.06 : 0.13});  // a radius, against the distance
  const Homography lens{{clock.flipped ? -1.0 : 1.0, 0, 0, 0, 1, 0, 0, 0, nearness}};
  const auto m = (lens * turning(roll, 0, 1) * turning(pitch, 1, 2) * turning(yaw, 2, 0)).m;
  clock.movement.frame_from_dial = {{m[0], m[1], 0, m[3], m[4], 0, m[6], m[7], 1}};
  clock.rise = {-m[2], -m[5], -m[8]};
}

}  // namespace

WildClock sample_wild_clock(const WildStyle& style, ClockTime time, bool night, const RandomStream& random) {
  WildClock clock{.movement = {time}, .detail = random.fork("detail")};
  RandomStream sun = random.fork("sun");
  clock.sun_angle = {180 + sun.within(110)};
  clock.sun = direction(clock.sun_angle) * sun.uniform({0.3, 1.4});
  sample_case(style, random.fork("case"), clock);
  sample_dial(style, night, random.fork("dial"), clock);
  sample_hands(style, random.fork("hands"), clock);
  vary_hands(style, random.fork("varied hands"), clock);
  sample_view(style, random.fork("view"), clock);
  return clock;
}

}  // namespace clocksmith
