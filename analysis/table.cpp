#include "analysis/table.hpp"

#include <algorithm>

namespace clocksmith {
namespace {

std::size_t characters(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80; }));
}

}  // namespace

std::string TextTable::text() const {
  std::vector<std::vector<std::string>> lines{header};
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<std::size_t> widths(header.size());
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths.at(i) = std::max(widths[i], characters(line[i]));
  }
  std::string result;
  for (auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      std::ranges::replace_if(line[i], [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
      const std::string padding(widths[i] - characters(line[i]), ' ');
      result.append(i > 0 ? "  " : "").append(i < text_columns ? line[i] + padding : padding + line[i]);
    }
    result.erase(result.find_last_not_of(' ') + 1);
    result += '\n';
  }
  return result;
}

}  // namespace clocksmith
