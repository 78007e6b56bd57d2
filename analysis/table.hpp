#pragma once

#include <string>
#include <vector>

namespace clocksmith {

/// Figures ready to show, on a terminal or a page.
struct TextTable {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
  std::size_t text_columns = 1;  // these come first and are set left; the rest are set right

  /// Aligned for a terminal. Control characters become spaces.
  std::string text() const;
};

}  // namespace clocksmith
