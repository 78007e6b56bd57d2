#pragma once

#include <string>
#include <vector>

namespace clocksmith {

/// How another program ended.
struct Ended {
  static constexpr int not_found = 127;

  int status = 0;  // as a shell gives it: 128 plus the signal that killed it
  std::string output;
};

/// Runs a program from the PATH and waits. No shell is involved, so arguments stay text. Its standard error
/// is ours.
Ended run_program(const std::vector<std::string>& arguments);

/// One word for a POSIX shell.
std::string shell_word(const std::string& text);

}  // namespace clocksmith
