#pragma once

#include "render/wild/brush.hpp"

// The painters of a wild picture, from the back to the front.

namespace clocksmith {

/// Covers the whole canvas, unless the scene has a photo there already.
void draw_surroundings(const WildDescription& scene, Brush& brush);

/// Things of every size, shape and colour, heaped over a square of the current plane.
void draw_jumble(Point centre, double reach, Rgb ground, RandomStream random, Brush& brush);

/// What a round thing that is no clock has in place of a dial.
void draw_decoy_face(const WildClock& decoy, Brush& brush);

/// What holds the clock: its tower, post, strap, bells or cabinet.
void draw_housing(const WildClock& clock, bool textured, Brush& brush);

/// The case's back and sides.
void draw_case_body(const WildClock& clock, Brush& brush);

void draw_dial(const WildClock& clock, Brush& brush);

/// The case's front, around the dial.
void draw_bezel(const WildClock& clock, Brush& brush);

void draw_hands(const WildClock& clock, Brush& brush);

/// The hour and minute hands alone, in one colour.
void draw_bare_hands(const WildClock& clock, Rgb colour, Brush& brush);

/// Shade, reflections, and things in the way.
void draw_foreground(const WildDescription& scene, const WildClock& clock, Brush& brush);

/// All of the above.
void draw_wild_scene(const WildDescription& scene, Brush& brush);

}  // namespace clocksmith
