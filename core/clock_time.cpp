#include "core/clock_time.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/text.hpp"

namespace clocksmith {

ClockTime ClockTime::swapped() const {
  // The hour hand stands at index / 12 minute marks. Rounding up to 60 would move the answer by an hour.
  return {minute() / 5, std::min(59, (index_ + 6) / 12)};
}

std::string ClockTime::text() const {
  return strf("{:02}:{:02}", hour(), minute());
}

int circular_distance(int a, int b, int period) {
  const int apart = std::abs(a - b) % period;
  return std::min(apart, period - apart);
}

}  // namespace clocksmith
