#pragma once

#include "datasets/dataset.hpp"

namespace clocksmith {

/// Sets of indices that can be joined.
class Groups {
 public:
  explicit Groups(std::size_t count) : parents_(index_range(0, count)) {}

  /// The least index in the same set.
  std::size_t first(std::size_t index);
  void join(std::size_t a, std::size_t b);

 private:
  std::vector<std::size_t> parents_;
};

/// Groups images that are the same picture: equal files, and resized or recompressed copies. It takes
/// O(n log n) comparisons and about 300 bytes an image.
Groups find_duplicates(const Dataset& data);

}  // namespace clocksmith
