#pragma once

#include "render/wild/brush.hpp"

namespace clocksmith {

/// The rings of a dial from its edge inwards, as shares of its radius.
struct DialLayout {
  Rim marks;  // the line that the marks follow
  double edge = 0, track = 0, band = 0, inner = 0;
};

// What a `varied` dial may have.

/// A band of another colour, or plaques, for the hours to stand on.
void draw_hour_grounds(const WildClock& clock, const DialLayout& layout, Brush& brush);

/// Minute numerals, a maker's mark, more lettering, and things that draw the eye.
void draw_dial_signs(const WildClock& clock, const DialLayout& layout, Brush& brush);

/// A window with the date, and perhaps the day.
void draw_calendar(const WildClock& clock, Brush& brush);

/// The minutes in figures, at every `step`th mark of a rim of that size.
void trace_minute_numerals(const Rim& rim, double size, double height, int step, RandomStream random,
                           Brush& brush);

}  // namespace clocksmith
