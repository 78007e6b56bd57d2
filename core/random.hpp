#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace clocksmith {

/// The closed interval that a random value is drawn from.
struct Range {
  double low = 0;
  double high = 0;
};

/// A counter-based generator (SplitMix64). Its values depend only on the seed and the path of forks that
/// led to it, so any sample can be drawn alone, on any thread and with any standard library.
class RandomStream {
 public:
  explicit RandomStream(std::uint64_t seed) : key_(mix(seed + golden)) {}

  /// An independent stream. It does not depend on what has been drawn from this one.
  RandomStream fork(std::uint64_t index) const { return RandomStream(key_ ^ mix(~index)); }
  RandomStream fork(std::string_view name) const;

  std::uint64_t bits() { return mix(key_ + golden * ++counter_); }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  double uniform(Range range) { return range.low + (range.high - range.low) * uniform(); }
  /// In [-limit, limit).
  double within(double limit) { return uniform({-limit, limit}); }
  bool chance(double probability) { return uniform() < probability; }

  /// In [0, count).
  std::uint64_t below(std::uint64_t count) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits()) * count) >> 64U);
  }
  /// In [low, high].
  int integer(int low, int high) {
    return low + static_cast<int>(below(static_cast<std::uint64_t>(high - low) + 1));
  }

  /// An index, drawn in proportion to its weight.
  std::size_t weighted(std::span<const double> weights);

 private:
  static constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;

  static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EB;
    return z ^ (z >> 31U);
  }

  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

/// The element at `position` of a random order of [0, count). It needs no table, whatever the count.
std::uint64_t shuffled(const RandomStream& order, std::uint64_t count, std::uint64_t position);

}  // namespace clocksmith
