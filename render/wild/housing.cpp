#include <algorithm>

#include "render/wild/parts.hpp"

namespace clocksmith {
namespace {

using enum Material;

// One housing. Sizes are in dial space, where the case reaches `size_`.
class Housing {
 public:
  Housing(const WildClock& clock, bool textured, Brush& brush)
      : clock_(clock),
        brush_(brush),
        random_(clock.detail.fork("housing")),
        textured_(textured),
        size_(clock.case_size * std::max(clock.rim.stretch.x, clock.rim.stretch.y)) {}

  void tower() {
    const Rgb masonry =
        colour_of({stone, stone, stone, stone, brick, brick, white, cream, black, verdigris}, random_);
    const double half = size_ * random_.uniform({1.05, 2.2});
    const double top = -size_ * random_.uniform({1.1, 2.6});
    const double side = half * random_.uniform({1, 1.6}) * (clock_.rise[0] > 0 ? -1 : 1);
    brush_.rectangle({0, top}, {side, depth});
    brush_.fill(lit(masonry, random_.uniform({-0.6, 0.2})));
    brush_.polygon(std::array{Point{-half * 1.1, top}, Point{0, top - random_.uniform({0.3, 2})},
                              Point{half * 1.1, top}});
    brush_.fill(colour_of({black, verdigris, brick, stone}, random_));
    panel(corners_of({-half, top}, {half, depth}), masonry,
          {Grain::bricks, Grain::blocks, Grain::blocks, Grain::plaster, Grain::blotches});
    for (int count = random_.integer(0, 5); count > 0; --count) {
      const double away = size_ * random_.uniform({1, 1.8});
      const double width = random_.uniform({0.04, 0.25});
      const bool upright = random_.chance(0.4) && away < half;
      for (const double sign : {-1.0, 1.0}) {
        if (upright) brush_.bar({sign * away, top}, {sign * away, depth}, width);
        if (!upright && sign * away > top)
          brush_.bar({-half * 1.05, sign * away}, {half * 1.05, sign * away}, width);
      }
      brush_.fill(lit(masonry, random_.uniform({-0.8, 0.5})));
    }
    if (random_.chance(0.4)) frame(random_.chance(0.5) ? clock_.case_colour : lit(masonry, -0.3));
  }

  void post() {
    const double width = random_.uniform({0.2, 0.7});
    const Point way = direction({random_.chance(0.55) ? 180 : 90.0 * random_.integer(0, 3)});
    brush_.bar({}, way * depth, width);
    brush_.bar({}, way * (size_ + random_.uniform({0.1, 0.5})), width * 1.8);
    if (clock_.ornament) {
      const double crest = size_ + random_.uniform({0.2, 0.7});
      brush_.polygon(std::array{Point{-0.7, -size_ * 0.7}, Point{0, -crest}, Point{0.7, -size_ * 0.7}});
      brush_.spot({0, -crest}, 0.12);
    }
    brush_.fill(clock_.case_colour);
    if (clock_.ornament) scrolls();
  }

  void alarm() {
    brush_.rectangle({-depth, size_ * random_.uniform({0.6, 1.1})}, {depth, depth});
    brush_.fill(colour_of({wood, wood, white, black, cream}, random_));
    const double bell = random_.uniform({0.35, 0.55});
    const bool bells = random_.chance(0.65);
    for (const double sign : {-1.0, 1.0}) {
      brush_.bar({}, direction({180 + sign * 35}) * (size_ + 0.35), 0.11);
      if (bells) brush_.spot(direction({sign * 33}) * (size_ + bell * 0.45), bell);
    }
    if (bells) brush_.hoop({0, -size_ - 0.2}, 0.6, 0.06);
    brush_.fill(random_.chance(0.5) ? clock_.case_colour : colour_of({silver, gold}, random_));
  }

  void mantel() {
    const Rgb body =
        random_.chance(0.3) ? clock_.case_colour : colour_of({wood, wood, wood, black, gold, white}, random_);
    const double half = size_ * random_.uniform({1.05, 1.5});
    const double foot = size_ * random_.uniform({1.1, 2.8});
    if (random_.chance(0.5)) brush_.spot({0, -half * random_.uniform({0, 1})}, half * 0.9);
    brush_.rectangle({-half * random_.uniform({1.05, 1.8}), foot - 0.3}, {half * 1.3, foot});
    brush_.fill(lit(body, -0.2));
    panel(corners_of({-half, -half}, {half, foot - 0.3}), body, {Grain::wood, Grain::wood, Grain::plaster});
    if (random_.chance(0.5)) frame(colour_of({gold, gold, cream, black, wood}, random_));
  }

  void watch() {
    if (random_.chance(0.6)) {
      brush_.bar({-depth, random_.within(1)}, {depth, random_.within(1)},
                 size_ * random_.uniform({2.6, 3.6}));
      brush_.fill(colour_of(skin, random_));
    }
    const double half = size_ * random_.uniform({0.42, 0.62});
    const bool links = random_.chance(0.5);
    const Rgb strap = links ? clock_.case_colour : colour_of({black, black, wood, deep, vivid}, random_);
    brush_.rectangle({-half, -size_ * 2.1}, {half, size_ * 2.1});
    brush_.fill(strap);
    for (int link = -7; links && link <= 7; ++link)
      brush_.bar({-half, link * size_ * 0.28}, {half, link * size_ * 0.28}, 0.05);
    for (const double sign : {-1.0, 1.0}) {
      const double x = sign * half * (links ? 0.4 : 0.82);
      brush_.bar({x, -size_ * 2.1}, {x, size_ * 2.1}, 0.03);
    }
    brush_.fill(lit(strap, links ? -0.6 : 0.4));
    for (const double sign : {-1.0, 1.0}) {
      brush_.bar({sign * (half + 0.06), -size_ * 1.2}, {sign * (half + 0.06), size_ * 1.2}, 0.18);
      if (clock_.dial.sub_dials) brush_.bar({}, direction({90 + sign * 30}) * (size_ + 0.17), 0.17);
    }
    brush_.bar({}, {size_ + 0.2, 0}, random_.uniform({0.2, 0.34}));
    brush_.fill(clock_.case_colour);
  }

  void pocket_watch() {
    const Point way = direction({random_.chance(0.8) ? 0.0 : 90.0});
    brush_.bar({}, way * (size_ + 0.3), 0.16);
    brush_.spot(way * (size_ + 0.3), random_.uniform({0.12, 0.2}));
    brush_.hoop(way * (size_ + 0.42), random_.uniform({0.25, 0.4}), 0.06);
    brush_.fill(clock_.case_colour);
  }

  void scrolls() {
    const int count = 4 * random_.integer(1, 5);
    const double radius = random_.uniform({0.1, 0.3});
    const double width = random_.uniform({0.03, 0.1});
    const bool rays = random_.chance(0.3);
    for (int i = 0; i < count; ++i) {
      const Point way = direction({45 + 360.0 * i / count});
      const Point edge = way * (clock_.rim.reach(way) * clock_.case_size);
      if (rays) brush_.bar(edge, edge + way * (radius * 3), width);
      if (!rays) brush_.hoop(edge + way * (radius * 0.8), radius, width);
    }
    brush_.fill(clock_.case_colour);
  }

 private:
  // The greatest extent of any shape. Further out, it could pass behind the camera.
  static constexpr double depth = 6;

  void panel(const Polygon& region, Rgb colour, std::initializer_list<Grain> grains) {
    brush_.polygon(region);
    brush_.fill(colour);
    const Grain grain = std::data(grains)[random_.below(grains.size())];
    const Rgb other = lit(colour, random_.uniform({-0.9, 0.45}));
    const double opacity = random_.uniform({0.3, 1});
    const double tile = random_.uniform({1.6, 6});
    if (textured_) brush_.stain(region, grain, other, opacity, tile, random_.fork("panel"));
  }

  // A square around the case, with carving in its corners.
  void frame(Rgb colour) {
    const Rim square{CaseShape::square};
    const double half = size_ * random_.uniform({1, 1.2});
    brush_.plate(square, half);
    brush_.fill(colour);
    const Rgb trim =
        random_.chance(0.4) ? colour_of(gold, random_) : lit(colour, random_.uniform({-0.9, 0.6}));
    const double tile = random_.uniform({1.5, 4});
    if (clock_.ornament)
      brush_.stain(square.outline(half, 1), Grain::carving, trim, 0.9, tile, random_.fork("frame"));
    brush_.ring(square, half - random_.uniform({0.03, 0.12}), half);
    brush_.fill(trim);
  }

  const WildClock& clock_;
  Brush& brush_;
  RandomStream random_;
  bool textured_;
  double size_;
};

}  // namespace

void draw_housing(const WildClock& clock, bool textured, Brush& brush) {
  const bool behind = clock.kind == ClockKind::tower || clock.kind == ClockKind::mantel;
  brush.work_on(clock.frame_from_plane(-clock.recess - clock.thickness * (behind ? 1 : 0.5)));
  Housing housing(clock, textured, brush);
  switch (clock.kind) {
    case ClockKind::tower:
      housing.tower();
      break;
    case ClockKind::post:
      housing.post();
      break;
    case ClockKind::alarm:
      housing.alarm();
      break;
    case ClockKind::mantel:
      housing.mantel();
      break;
    case ClockKind::watch:
      clock.pocket ? housing.pocket_watch() : housing.watch();
      break;
    default:
      if (clock.ornament && clock.detail.fork("scrolls").chance(0.4)) housing.scrolls();
  }
}

}  // namespace clocksmith
