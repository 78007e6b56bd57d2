#include "core/parallel.hpp"

#include <numeric>

#include <tbb/parallel_for.h>

namespace clocksmith {

std::vector<std::size_t> index_range(std::size_t first, std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::ranges::iota(indices, first);
  return indices;
}

void for_each_block(std::size_t count, std::size_t block, const std::function<void(Indices)>& visit) {
  for (std::size_t first = 0; first < count; first += block) {
    visit(index_range(first, std::min(block, count - first)));
  }
}

void parallel_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  tbb::parallel_for(std::size_t{0}, count, work);
}

}  // namespace clocksmith
