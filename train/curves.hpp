#pragma once

#include <fstream>

#include "core/files.hpp"
#include "core/json.hpp"

namespace clocksmith {

/// A run's curves, written as they grow to log.csv and to a TensorBoard event file.
class Curves {
 public:
  /// Starts both files afresh with `earlier`, the rows of a checkpoint.
  Curves(const fs::path& folder, const Json& earlier);

  /// `row` is an object of numbers that starts with "step" and "samples".
  void add(const Json& row);

  const Json& rows() const { return rows_; }

 private:
  void write_event(const std::string& fields);

  fs::path folder_;
  std::ofstream csv_, events_;
  Json rows_ = Json::array();
};

}  // namespace clocksmith
