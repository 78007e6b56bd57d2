#include <algorithm>
#include <cmath>

#include "render/wild/colours.hpp"
#include "render/wild/sample.hpp"

// Values are drawn in statements or braced lists only: compilers order function arguments as they please.

namespace clocksmith {
namespace {

Point middle_of(const Box& box) {
  return {box.x + box.width / 2.0, box.y + box.height / 2.0};
}

double side_of(const Box& box) {
  return std::max(box.width, box.height);
}

// Moves the camera's picture so that `box` is centred on `centre`, with a longer side of `side`.
Homography place(WildClock& clock, const Box& box, Point centre, double side) {
  const double scale = side / side_of(box);
  const Homography move = Homography::scaling(scale, scale, centre - middle_of(box) * scale);
  clock.movement.frame_from_dial = move * clock.movement.frame_from_dial;
  auto& [x, y, depth] = clock.rise;
  x = x * scale + move.m[2] * depth;
  y = y * scale + move.m[5] * depth;
  return move;
}

// People and detectors box the dial, the case or the whole housing, and not exactly.
Box annotated_box(const WildClock& clock, double looseness, RandomStream random) {
  const double pick = random.uniform();
  double size = clock.case_size;
  if (pick < 0.3) size = random.uniform({0.96, clock.case_size});
  if (pick > 0.75) size *= 1 + 2.2 * (pick - 0.75) * random.uniform();
  const Box box = clock.extent(std::lerp(clock.case_size, size, std::min(looseness, 1.0)));
  const auto slip = [&](double side) {
    const double share = random.uniform();
    return side * looseness * (0.16 * share * share * share * share - 0.025);
  };
  std::array slips{slip(box.width), slip(box.height), slip(box.width), slip(box.height)};
  // Now and then a box takes in a strap, a gable or a pendulum, or the picture's edge cuts the dial.
  const bool housed =
      clock.kind == ClockKind::watch || clock.kind == ClockKind::mantel || clock.kind == ClockKind::alarm;
  const double odd = random.uniform() * (housed ? 0.3 : 1);
  if (odd < 0.13) {
    for (double& side : slips) {
      const double share = random.uniform();
      side += looseness * side_of(box) * 0.5 * share * share;
    }
  } else if (odd > 0.95) {
    const double depth = random.uniform({0.03, 0.12});
    slips.at(random.below(4)) -= std::min(looseness, 1.0) * depth * std::min(box.width, box.height);
  }
  return Box::between({box.x - slips[0], box.y - slips[1]},
                      {box.x + box.width + slips[2], box.y + box.height + slips[3]});
}

// The picture's edge takes up to a quarter off one side of the dial, short of the hands' tips.
Box cut_short(const WildClock& clock, const Box& box, RandomStream random) {
  const Box dial = clock.extent(random.uniform({0.5, 0.9}));
  std::array edges{box.x, box.y, -box.x - box.width, -box.y - box.height};
  std::array cuts{dial.x, dial.y, -dial.x - dial.width, -dial.y - dial.height};
  const std::size_t side = random.below(4);
  for (const Point& p : keypoints(clock.movement, clock.movement.frame_from_dial))
    cuts.at(side) = std::min(cuts.at(side), static_cast<float>(std::array{p.x, p.y, -p.x, -p.y}.at(side)));
  edges.at(side) = cuts.at(side);
  return Box::between({edges[0], edges[1]}, {-edges[2], -edges[3]});
}

void frame_clock(const WildStyle& style, RandomStream random, WildClock& clock, WildDescription& scene) {
  Box box = annotated_box(clock, style.camera.looseness, random.fork("box"));
  if (auto own = random.fork("cut"); !scene.whole && own.chance(style.camera.cut))
    box = cut_short(clock, box, own);
  const double looseness = std::min(style.camera.looseness, 1.0);
  const double side =
      scene.whole ? random.uniform(style.scene.clock_size) : 0.84 + looseness * random.uniform({-0.16, 0.14});
  const double room = (1 - side) * (scene.whole ? 0.42 : 0.3 * looseness);
  const Homography move = place(clock, box, {0.5 + random.within(room), 0.5 + random.within(room)}, side);
  scene.box = box.moved(move);
  scene.frame_from_wall = clock.frame_from_plane(-clock.thickness - clock.recess).affine_at({});
  scene.lighting.middle = clock.movement.frame_from_dial({});
  scene.lighting.radius = side_of(clock.extent(1)) / 2;
}

// Up to five more of a share `sizes` of the prominent clock's size, and clear of it.
std::vector<WildClock> clocks_beside(const WildClock& first, Range sizes, const WildStyle& style, bool night,
                                     RandomStream random) {
  const Box main = first.extent(first.case_size);
  std::vector<WildClock> clocks;
  for (int tries = random.integer(1, 5); tries > 0; --tries) {
    const ClockTime time(0, random.integer(0, ClockTime::positions - 1));
    WildClock clock = sample_wild_clock(style, time, night, random.fork(static_cast<std::uint64_t>(tries)));
    const double side = side_of(main) * random.uniform(sizes);
    const Point centre{random.uniform({0.08, 0.92}), random.uniform({0.08, 0.92})};
    if (length(centre - middle_of(main)) < 0.8 * (side_of(main) + side)) continue;
    place(clock, clock.extent(clock.case_size), centre, side);
    clock.kind = ClockKind::wall;
    clocks.push_back(clock);
  }
  return clocks;
}

bool hides(const Occluder& thing, const Hand& hand) {
  const Point along = thing.to - thing.from;
  int hidden = 0;
  for (int step = 1; step <= 8; ++step) {
    const Point p = hand.tip() * (step / 8.0) - thing.from;
    const double share = std::clamp(dot(p, along) / dot(along, along), 0.0, 1.0);
    if (length(p - along * share) < thing.width / 2 + hand.width) hidden += step == 8 ? 3 : 1;
  }
  return hidden > 2;
}

// Wires, branches and the edges of nearer things. Each leaves both tips and most of both hands in sight.
void add_occluders(RandomStream random, const Movement& movement, WildDescription& scene) {
  using enum Material;
  const bool thin = random.chance(0.55);
  const Rgb colour = colour_of({black, black, wood, leaves, stone, white, vivid, skin}, random);
  for (int tries = thin ? random.integer(1, 3) : 1; tries > 0; --tries) {
    const double width = thin ? random.uniform({0.01, 0.06}) : random.uniform({0.3, 1.2});
    const Point side = direction({random.uniform({0, 360})});
    const Point nearest = side * (thin ? random.uniform({0.2, 1}) : random.uniform({0.5, 1}) + width / 2);
    const Point along{-side.y, side.x};
    const Occluder thing{nearest - along * 3, nearest + along * random.uniform({0, 3}), width, colour};
    if (!hides(thing, movement.hour_hand) && !hides(thing, movement.minute_hand))
      scene.occluders.push_back(thing);
  }
}

void sample_lighting(const WildStyle& style, const RandomStream& random, WildDescription& scene) {
  Lighting& light = scene.lighting;
  if (auto own = random.fork("tone"); own.chance(style.light.tone)) {
    const double dimming = own.uniform();
    const double exposure = 1.1 - 0.62 * dimming * dimming * dimming;
    const double cast = own.chance(0.25) ? 0.25 : 0.07;
    const double warmth = own.within(cast) + cast * 0.2;
    light.gain = {exposure * (1 + warmth), exposure * (1 + own.within(cast / 3)), exposure * (1 - warmth)};
    const double mist = own.uniform();
    light.haze = 0.28 * mist * mist * mist;
    light.curve = own.within(0.5);
    light.saturation = own.chance(0.07) ? 0 : own.uniform({0.6, 1});
  }
  if (auto own = random.fork("uneven"); own.chance(style.light.uneven)) {
    const Point way = direction({own.uniform({0, 360})});
    const double strength = own.uniform();
    light.slope = way * (0.38 * strength * strength);
    light.falloff = own.uniform({0, 0.45});
    light.falloff_end = own.uniform({1.2, 3}) * (scene.whole ? 4 : 1);
  }
  if (auto own = random.fork("night"); scene.night) {
    const bool glows = scene.clock && scene.clock->dial.backlit;
    const Rgb lamp = mix({1, 1, 1}, colour_of({Material::gold, Material::gold, Material::pastel}, own), 0.6);
    const double power = glows ? own.uniform({1, 1.35}) : own.uniform({0.65, 1});
    light.gain = {lamp.r * power, lamp.g * power, lamp.b * power};
    light.haze *= 0.3;
    light.falloff = own.uniform({0.6, 0.92});
    light.falloff_end = glows ? 1.4 : own.uniform({1.5, 3});
    if (glows) light.glare.push_back({light.middle, light.radius * 1.5, own.uniform({0, 0.2})});
  }
  if (auto own = random.fork("dim"); !scene.night && own.chance(style.light.dim)) {
    light.gain = lit(light.gain, -own.uniform({0.45, 0.8}));
    light.haze *= 0.3;
  }
  if (auto own = random.fork("glare"); own.chance(style.light.glare)) {
    for (int count = own.integer(1, 2); count > 0; --count) {
      const Point offset{own.within(0.9), own.within(0.9)};
      const double size = own.uniform({0.15, 0.9});
      // Only a small patch may be dazzling.
      light.glare.push_back({light.middle + offset * light.radius, size * light.radius,
                             own.uniform({0.3, 1}) * std::min(0.85, 0.25 / size)});
    }
  }
}

void sample_damage(const WildStyle& style, RandomStream random, WildDescription& scene) {
  const auto sometimes = [&](double chance, Range range) {
    const double value = random.uniform(range);
    return random.chance(chance) ? value : 0;
  };
  const Range& pixels = style.damage.face_pixels;
  // The fainter, thinner and more foreshortened the minute hand, the more pixels it needs and the less blur
  // it bears.
  double width = style.scene.decoy > 0 ? random.fork("width").uniform({0.02, 0.12}) : 0.05;
  if (const auto& clock = scene.clock) {
    const Box dial = clock->extent(1);
    const Hand& hand = clock->movement.minute_hand;
    width = hand.width * std::min(1.0, contrast(hand.colour, clock->dial.face) / 0.6) *
            std::min(dial.width, dial.height) / side_of(dial);
  }
  const double face = std::min(
      pixels.high,
      std::max(pixels.low * std::pow(pixels.high / pixels.low, std::sqrt(random.uniform())), 1.4 / width));
  const double radius = scene.lighting.radius;
  Damage& damage = scene.damage;
  damage.resolution = face / (2 * radius);
  damage.blur = sometimes(style.damage.blur, {0.1, 0.5}) * width * radius;
  const double shake = sometimes(style.damage.shake, {0.8, 1.8}) * width * radius;
  (random.chance(0.5) ? damage.shake.x : damage.shake.y) = shake;
  damage.sharpen = random.chance(style.damage.sharpen);
  const double grain = sometimes(style.damage.noise, {0, 1});
  damage.noise = 16 * grain * grain * std::min(1.0, scene.lighting.gain.g);
  damage.jpeg_quality = static_cast<int>(sometimes(style.damage.jpeg, style.damage.jpeg_quality));
}

}  // namespace

WildDescription sample_wild_scene(const WildStyle& style, ClockTime time, const RandomStream& random) {
  const auto has = [&](std::string_view part, double chance) { return random.fork(part).chance(chance); };
  WildDescription scene{.whole = has("scene", style.scene.chance),
                        .night = has("night", style.light.night),
                        .detail = random.fork("scene detail")};
  WildClock clock = sample_wild_clock(style, time, scene.night, random);
  frame_clock(style, random.fork("frame"), clock, scene);
  const bool photographed = clock.kind != ClockKind::illustration;
  scene.outdoors = clock.kind == ClockKind::tower || clock.kind == ClockKind::post;
  scene.night = scene.night && photographed;
  scene.texture = photographed && has("texture", style.surroundings.texture);
  scene.clutter = photographed && has("clutter", style.surroundings.clutter * (scene.whole ? 2 : 1));
  scene.photo = !style.surroundings.backgrounds.empty() && has("photo", style.surroundings.photo);
  scene.jumble = photographed && has("jumble", style.surroundings.jumble);
  if (scene.whole && scene.jumble)
    scene.decoys = clocks_beside(clock, {0.5, 1.2}, style, scene.night, random.fork("decoys"));
  if (has("decoy", style.scene.decoy)) {
    // Half are only a patch of jumble, as most of a detector's false finds are.
    if (has("bare", 0.5)) {
      scene.jumble = true;
    } else {
      scene.decoys.push_back(clock);
    }
  } else if (!scene.whole || !has("empty", style.scene.empty)) {
    scene.clock = clock;
    scene.reflection =
        photographed && has("reflection", style.light.reflection * (scene.outdoors ? 0.5 : 1.4));
    scene.shade = photographed && !clock.dial.backlit && has("shade", style.light.shade);
    if (scene.whole && has("others", style.scene.others))
      scene.others = clocks_beside(clock, {0.3, 0.55}, style, scene.night, random.fork("other"));
    if (photographed && has("occlusion", style.light.occlusion))
      add_occluders(random.fork("occluders"), clock.movement, scene);
  }
  if (photographed) sample_lighting(style, random.fork("lighting"), scene);
  sample_damage(style, random.fork("damage"), scene);
  return scene;
}

}  // namespace clocksmith
