#include "analysis/text_table.hpp"

#include <algorithm>
#include <map>

#include "analysis/wrap.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

std::size_t characters(const std::string& text) {
  return static_cast<std::size_t>(width_of(text));
}

bool is_control(unsigned char c) {
  return c < 0x20 || c == 0x7F;
}

std::string line_of(const std::vector<std::string>& cells, std::string_view separator,
                    std::string (*escape)(const std::string&)) {
  std::vector<std::string> escaped(cells.size());
  std::ranges::transform(cells, escaped.begin(), escape);
  return join(escaped, separator);
}

std::string for_markdown(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\`*_<>|&~$!#@").contains(c) || (c == '(' && escaped.ends_with(']')) ||
        (c == '/' && escaped.ends_with(':')))
      escaped += '\\';
    escaped += is_control(c) ? ' ' : c;
  }
  return escaped;
}

std::string for_latex(const std::string& text) {
  static const std::map<char, std::string> named{{'\\', "\\textbackslash{}"},  {'~', "\\textasciitilde{}"},
                                                 {'^', "\\textasciicircum{}"}, {'<', "\\textless{}"},
                                                 {'>', "\\textgreater{}"},     {'|', "\\textbar{}"}};
  // At the start of a row, these would belong to the \\ that ended the last one.
  std::string escaped = text.starts_with('[') || text.starts_with('*') ? "{}" : "";
  for (const char c : text) {
    if (std::string_view("&%$#_{}").contains(c)) escaped += '\\';
    escaped += named.contains(c) ? named.at(c) : std::string(1, is_control(c) ? ' ' : c);
  }
  return escaped;
}

}  // namespace

std::string TextTable::csv() const {
  const auto escape = [](const std::string& cell) {
    return cell.starts_with('-') && parse_number(cell) ? cell : csv_cell(cell);
  };
  std::string result = line_of(header, ",", escape) + "\n";
  for (const auto& row : rows) result += line_of(row, ",", escape) + "\n";
  return result;
}

std::string TextTable::markdown() const {
  std::string result = strf("| {} |\n|", line_of(header, " | ", for_markdown));
  for (std::size_t i = 0; i < header.size(); ++i) result += i < text_columns ? "---|" : "--:|";
  for (const auto& row : rows) result += strf("\n| {} |", line_of(row, " | ", for_markdown));
  return result + "\n";
}

std::string TextTable::latex() const {
  std::string result =
      strf("\\begin{{tabular}}{{{}{}}}\n\\hline\n{} \\\\\n\\hline\n", std::string(text_columns, 'l'),
           std::string(header.size() - text_columns, 'r'), line_of(header, " & ", for_latex));
  for (const auto& row : rows) result += line_of(row, " & ", for_latex) + " \\\\\n";
  return result + "\\hline\n\\end{tabular}\n";
}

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
      std::ranges::replace_if(line[i], is_control, ' ');
      const std::string padding(widths[i] - characters(line[i]), ' ');
      result.append(i > 0 ? "  " : "").append(i < text_columns ? line[i] + padding : padding + line[i]);
    }
    result.erase(result.find_last_not_of(' ') + 1);
    result += '\n';
  }
  return result;
}

}  // namespace clocksmith
