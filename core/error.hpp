#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace clocksmith {

/// Something that the user gave is wrong. The program exits with status 2 for these, and 1 for all else.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Collects faults of the input, so that the user sees them all at once.
class Problems {
 public:
  void add(std::string message) { messages_.push_back(std::move(message)); }
  const std::vector<std::string>& messages() const { return messages_; }

  /// The faults a line each, cut off after a few screens.
  std::string listing() const;

  /// Throws an InputError that lists the faults and ends with `advice`, if there are any.
  void throw_if_any(const std::string& advice = {}) const;

 private:
  std::vector<std::string> messages_;
};

}  // namespace clocksmith
