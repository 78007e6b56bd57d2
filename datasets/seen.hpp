#pragma once

#include <map>
#include <set>

#include "datasets/dataset.hpp"

namespace clocksmith {

/// The images that a model has been trained or validated on, by content, so that moving, renaming or
/// importing them changes nothing.
class Seen {
 public:
  Seen() = default;
  explicit Seen(const Json& saved);

  void add(const Dataset& data);

  /// The images of `data` that have not been seen.
  DatasetPtr unseen(const DatasetPtr& data) const;

  Json to_json() const;

 private:
  std::map<std::uint64_t, std::uint64_t> streams_;  // of each, how many clocks from its start
  std::set<std::uint64_t> photos_;                  // checksums
};

}  // namespace clocksmith
