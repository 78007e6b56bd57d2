#include "render/wild/colours.hpp"

#include <algorithm>
#include <cmath>

namespace clocksmith {
namespace {

struct Gamut {
  Range hue, saturation, value;  // the hue is in degrees
};

// In the order of Material.
constexpr std::array<Gamut, 16> gamuts{{{{0, 360}, {0, 0.06}, {0.8, 1}},
                                        {{30, 55}, {0.06, 0.35}, {0.72, 0.98}},
                                        {{0, 360}, {0.08, 0.35}, {0.65, 0.95}},
                                        {{0, 360}, {0, 0.3}, {0.02, 0.2}},
                                        {{150, 380}, {0.35, 0.85}, {0.15, 0.5}},
                                        {{34, 52}, {0.35, 0.78}, {0.55, 0.95}},
                                        {{180, 260}, {0, 0.1}, {0.45, 0.85}},
                                        {{12, 36}, {0.45, 0.85}, {0.2, 0.7}},
                                        {{20, 55}, {0.02, 0.35}, {0.35, 0.85}},
                                        {{4, 26}, {0.35, 0.68}, {0.35, 0.72}},
                                        {{130, 190}, {0.2, 0.6}, {0.2, 0.65}},
                                        {{0, 360}, {0.45, 0.95}, {0.45, 0.95}},
                                        {{352, 372}, {0.7, 0.95}, {0.6, 0.95}},
                                        {{200, 225}, {0, 0.6}, {0.7, 1}},
                                        {{60, 130}, {0.35, 0.8}, {0.15, 0.55}},
                                        {{14, 30}, {0.25, 0.6}, {0.35, 0.95}}}};

}  // namespace

Rgb colour_of(Material material, RandomStream& random) {
  const Gamut& gamut = gamuts.at(static_cast<std::size_t>(material));
  const double hue = random.uniform(gamut.hue) / 60;
  const double saturation = random.uniform(gamut.saturation);
  const double value = random.uniform(gamut.value);
  const auto channel = [&](double start) {
    const double sixth = std::fmod(start + hue, 6);
    return value * (1 - saturation * std::clamp(std::min(sixth, 4 - sixth), 0.0, 1.0));
  };
  return {channel(5), channel(3), channel(1)};
}

Rgb colour_of(std::initializer_list<Material> materials, RandomStream& random) {
  const Material material = std::data(materials)[random.below(materials.size())];
  return colour_of(material, random);
}

Rgb mix(Rgb a, Rgb b, double share) {
  return {a.r + (b.r - a.r) * share, a.g + (b.g - a.g) * share, a.b + (b.b - a.b) * share};
}

Rgb lit(Rgb colour, double light) {
  return mix(colour, light < 0 ? Rgb{} : Rgb{1, 1, 1}, std::min(1.0, std::abs(light)));
}

double contrast(Rgb a, Rgb b) {
  return std::abs(a.lightness() - b.lightness());
}

Rgb standing_out(Rgb colour, Rgb ground, double least) {
  if (contrast(colour, ground) >= least) return colour;
  const double own = colour.lightness();
  const double base = ground.lightness();
  const bool lighter = base + least <= 1 && (own > base || base < least);
  return lit(colour, lighter ? (base + least - own) / (1 - own) : (base - least - own) / std::max(own, 1e-6));
}

}  // namespace clocksmith
