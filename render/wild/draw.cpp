#include "render/wild/parts.hpp"

namespace clocksmith {
namespace {

void draw_wild_clock(const WildClock& clock, Brush& brush) {
  if (!clock.bare) draw_case_body(clock, brush);
  draw_dial(clock, brush);
  if (!clock.bare) draw_bezel(clock, brush);
  draw_hands(clock, brush);
}

}  // namespace

void draw_wild_scene(const WildDescription& scene, Brush& brush) {
  draw_surroundings(scene, brush);
  for (const WildClock& decoy : scene.decoys) {
    // Or a tower or a strap alone would pass for a clock.
    if (!scene.clock && &decoy == &scene.decoys.back()) draw_housing(decoy, scene.texture, brush);
    draw_case_body(decoy, brush);
    draw_decoy_face(decoy, brush);
    draw_bezel(decoy, brush);
  }
  if (!scene.clock) return;
  draw_housing(*scene.clock, scene.texture, brush);
  for (const WildClock& other : scene.others) draw_wild_clock(other, brush);
  draw_wild_clock(*scene.clock, brush);
  draw_foreground(scene, *scene.clock, brush);
}

}  // namespace clocksmith
