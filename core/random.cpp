#include "core/random.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "core/hash.hpp"

namespace clocksmith {

RandomStream RandomStream::fork(std::string_view name) const {
  return fork(hash64(name));
}

std::size_t RandomStream::weighted(std::span<const double> weights) {
  double pick = uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  std::size_t index = 0;
  while (index + 1 < weights.size() && pick >= weights[index]) pick -= weights[index++];
  return index;
}

std::uint64_t shuffled(const RandomStream& order, std::uint64_t count, std::uint64_t position) {
  // A Feistel network permutes a power of four; walking its cycles skips the values past the count.
  const unsigned half = std::max(2U, (static_cast<unsigned>(std::bit_width(count - 1)) + 1) / 2);
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  std::uint64_t value = position;
  while (true) {
    std::uint64_t left = value >> half;
    std::uint64_t right = value & mask;
    for (std::uint64_t round = 0; round < 8; ++round) {
      left = std::exchange(right, (left + order.fork(right * 8 + round).bits()) & mask);
    }
    value = left << half | right;
    if (value < count) return value;
  }
}

}  // namespace clocksmith
