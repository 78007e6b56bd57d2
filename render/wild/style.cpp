#include "render/wild/style.hpp"

#include <cmath>
#include <regex>

#include "core/text.hpp"

namespace clocksmith {
namespace {

template <std::size_t count>
Fields weight_fields(const std::array<const char*, count>& names, std::array<double, count>& weights) {
  Fields fields;
  for (std::size_t i = 0; i < count; ++i) fields.push_back(number_field(names[i], weights[i], {0, 1000}));
  return fields;
}

Field optional_range_field(std::string name, std::optional<Range>& value, Range allowed) {
  const auto set = [&value, allowed](const Json& given) {
    Range range;
    range_field({}, range, allowed).set(given);
    value = range;
  };
  return {
      std::move(name), {}, set, [&value] { return value ? Json{value->low, value->high} : Json(); }, true};
}

// It is left out of a set's settings while it is 0.
Field optional_chance_field(std::string name, double& value) {
  Field field = chance_field(std::move(name), value);
  field.get = [&value] { return value > 0 ? Json(value) : Json(); };
  field.optional = true;
  return field;
}

Field colours_field(std::string name, std::vector<Rgb>& colours) {
  const auto set = [&colours](const Json& given) {
    std::vector<std::string> texts;
    texts_field({}, texts).set(given);
    colours.clear();
    for (const std::string& text : texts) {
      if (!std::regex_match(text, std::regex("#[0-9a-fA-F]{6}")))
        throw BrokenRule(R"(a list of colours such as "#c08020")");
      const auto channel = [&](std::size_t at) { return std::stoi(text.substr(at, 2), nullptr, 16) / 255.0; };
      colours.push_back({channel(1), channel(3), channel(5)});
    }
  };
  const auto get = [&colours] {
    Json texts;
    for (const auto& [r, g, b] : colours)
      texts.push_back(
          strf("#{:02x}{:02x}{:02x}", std::lround(255 * r), std::lround(255 * g), std::lround(255 * b)));
    return texts;
  };
  return {std::move(name), {}, set, get, true};
}

}  // namespace

Fields fields_of(WildStyle& style) {
  Fields fields{number_field("camera.tilt", style.camera.tilt, {0, 45}),
                number_field("camera.roll", style.camera.roll, {0, 20}),
                number_field("camera.looseness", style.camera.looseness, {0, 2}),
                texts_field("dial.fonts", style.dial.fonts),
                range_field("hands.height", style.hands.height, {0, 0.2}),
                optional_range_field("hands.width", style.hands.width, {0.01, 0.15}),
                optional_range_field("hands.length", style.hands.length, {0.4, 0.97}),
                optional_range_field("hands.hour_length", style.hands.hour_length, {0.4, 0.92}),
                colours_field("hands.colours", style.hands.colours),
                range_field("damage.face_pixels", style.damage.face_pixels, {16, 4096}),
                range_field("damage.jpeg_quality", style.damage.jpeg_quality, {10, 100}),
                text_field("surroundings.backgrounds", style.surroundings.backgrounds),
                range_field("scene.clock_size", style.scene.clock_size, {0.05, 0.6})};
  const std::vector<std::pair<std::string, double*>> chances{
      {"case.ornament", &style.casing.ornament},
      {"dial.dark", &style.dial.dark},
      {"dial.chapter_ring", &style.dial.chapter_ring},
      {"dial.tracery", &style.dial.tracery},
      {"dial.lettering", &style.dial.lettering},
      {"dial.date_window", &style.dial.date_window},
      {"dial.sub_dials", &style.dial.sub_dials},
      {"dial.two_tone", &style.dial.two_tone},
      {"dial.picture", &style.dial.picture},
      {"dial.backlight", &style.dial.backlight},
      {"dial.wear", &style.dial.wear},
      {"hands.counterweight", &style.hands.counterweight},
      {"hands.metallic", &style.hands.metallic},
      {"hands.low_contrast", &style.hands.low_contrast},
      {"hands.shadow", &style.hands.shadow},
      {"hands.second", &style.hands.second},
      {"hands.out_of_step", &style.hands.out_of_step},
      {"camera.steep", &style.camera.steep},
      {"camera.rotated", &style.camera.rotated},
      {"camera.flipped", &style.camera.flipped},
      {"light.uneven", &style.light.uneven},
      {"light.glare", &style.light.glare},
      {"light.reflection", &style.light.reflection},
      {"light.shade", &style.light.shade},
      {"light.night", &style.light.night},
      {"light.tone", &style.light.tone},
      {"light.occlusion", &style.light.occlusion},
      {"damage.blur", &style.damage.blur},
      {"damage.shake", &style.damage.shake},
      {"damage.sharpen", &style.damage.sharpen},
      {"damage.noise", &style.damage.noise},
      {"damage.jpeg", &style.damage.jpeg},
      {"surroundings.texture", &style.surroundings.texture},
      {"surroundings.clutter", &style.surroundings.clutter},
      {"surroundings.photo", &style.surroundings.photo},
      {"scene.chance", &style.scene.chance},
      {"scene.others", &style.scene.others},
      {"scene.empty", &style.scene.empty}};
  for (const auto& [name, value] : chances) fields.push_back(chance_field(name, *value));
  const std::vector<std::pair<std::string, double*>> optional_chances{
      {"case.pocket", &style.casing.pocket},
      {"case.bare", &style.casing.bare},
      {"dial.varied", &style.dial.varied},
      {"dial.patterned", &style.dial.patterned},
      {"hands.alike", &style.hands.alike},
      {"hands.ornate", &style.hands.ornate},
      {"hands.unmatched", &style.hands.unmatched},
      {"hands.polished", &style.hands.polished},
      {"hands.sunlit", &style.hands.sunlit},
      {"camera.cut", &style.camera.cut},
      {"camera.sideways", &style.camera.sideways},
      {"light.dim", &style.light.dim},
      {"surroundings.jumble", &style.surroundings.jumble},
      {"scene.decoy", &style.scene.decoy}};
  for (const auto& [name, value] : optional_chances) fields.push_back(optional_chance_field(name, *value));
  append(fields, weight_fields(kind_names, style.casing.kinds), "case.kinds.");
  append(fields, weight_fields(shape_names, style.casing.shapes), "case.shapes.");
  append(fields, weight_fields(numeral_names, style.dial.numerals), "dial.numerals.");
  append(fields, weight_fields(hand_names, style.hands.shapes), "hands.shapes.");
  return fields;
}

}  // namespace clocksmith
