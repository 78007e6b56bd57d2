#pragma once

#include <compare>
#include <string>

namespace clocksmith {

/// An angle on the dial, clockwise from 12.
struct Degrees {
  double value = 0;
};

/// One of the 720 positions of a dial.
class ClockTime {
 public:
  static constexpr int positions = 720;

  constexpr ClockTime() = default;

  /// Hours are taken modulo 12, and minutes carry into them.
  constexpr ClockTime(int hour, int minute)
      : index_(((hour * 60 + minute) % positions + positions) % positions) {}

  /// Minutes since 12:00.
  constexpr int index() const { return index_; }
  /// 1 to 12.
  constexpr int hour() const { return index_ < 60 ? 12 : index_ / 60; }
  constexpr int minute() const { return index_ % 60; }

  constexpr ClockTime plus(int minutes) const { return {0, index_ + minutes}; }
  constexpr Degrees hour_hand() const { return {index_ * 0.5}; }
  constexpr Degrees minute_hand() const { return {minute() * 6.0}; }

  /// The time read by someone who takes each hand for the other.
  ClockTime swapped() const;

  /// HH:MM.
  std::string text() const;

  constexpr auto operator<=>(const ClockTime&) const = default;

 private:
  int index_ = 0;
};

/// The shorter way between two positions on a circle of `period` positions.
int circular_distance(int a, int b, int period);

inline int minutes_apart(ClockTime a, ClockTime b) {
  return circular_distance(a.index(), b.index(), ClockTime::positions);
}

}  // namespace clocksmith
