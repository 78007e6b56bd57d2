#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

namespace clocksmith {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

// Takes the digits at the front of `text`, and returns them without leading zeros.
std::string_view take_digits(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

}  // namespace

std::string format_erased(std::string_view pattern, std::format_args args) {
  return std::vformat(pattern, args);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string_view trim(std::string_view text) {
  static constexpr std::array<std::string_view, 7> blanks{" ",      "\t",     "\r",    "\n",
                                                          "\u00a0", "\u202f", "\ufeff"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const auto blank : blanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) result += separator;
    result += parts[i];
  }
  return result;
}

std::string alternatives(std::span<const std::string> parts) {
  if (parts.size() < 2) return join(parts, "");
  return join(parts.first(parts.size() - 1), ", ") + " or " + parts.back();
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 160;
  std::string result = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool continues_character = (byte & 0xC0U) == 0x80;
    if (result.size() > longest && !continues_character) return result + "...\"";
    result += byte < 0x20 || byte == 0x7F ? strf("\\x{:02x}", byte) : std::string(1, c);
  }
  return result + '"';
}

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value);
  if (error != std::errc{} || end != std::to_address(text.end()) || !std::isfinite(value))
    return std::nullopt;
  return value;
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  std::string digits(trim(text));
  std::erase(digits, '_');
  if (digits.ends_with('k') || digits.ends_with('K')) {
    digits.replace(digits.size() - 1, 1, "e3");
  } else if (digits.ends_with('M') || digits.ends_with('m')) {
    digits.replace(digits.size() - 1, 1, "e6");
  }
  const auto value = parse_number(digits);
  constexpr double exact_below = 0x1p53;
  if (!value || *value != std::floor(*value) || std::abs(*value) >= exact_below) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

std::string count_text(std::int64_t count) {
  if (count != 0 && count % 1'000'000 == 0) return strf("{}M", count / 1'000'000);
  if (count != 0 && count % 1'000 == 0) return strf("{}k", count / 1'000);
  return std::to_string(count);
}

std::string bytes_text(double bytes) {
  for (const char* unit : {"bytes", "kB", "MB", "GB"}) {
    if (bytes < 999.5) return strf("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return strf("{:.1f} TB", bytes);
}

std::string duration_text(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 60) return strf("{:.1f} s", seconds);
  if (whole < 3600) return strf("{} min {} s", whole / 60, whole % 60);
  return strf("{} h {} min", whole / 3600, whole / 60 % 60);
}

bool natural_less(std::string_view a, std::string_view b) {
  const bool plain_order = a < b;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a.front()) && is_digit(b.front())) {
      const auto x = take_digits(a);
      const auto y = take_digits(b);
      if (x != y) return x.size() != y.size() ? x.size() < y.size() : x < y;
    } else if (a.front() != b.front()) {
      return a.substr(0, 1) < b.substr(0, 1);
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? plain_order : a.empty();
}

std::string suggestion(std::string_view word, std::span<const std::string> known) {
  const std::string typed = lower(word);
  const auto distance = [&](const std::string& name) { return edit_distance(typed, name); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || distance(*nearest) > 2) return {};
  return strf(" Did you mean {}?", *nearest);
}

std::string csv_cell(std::string_view text, std::string_view guard) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  std::string cell = std::string(formula ? guard : "").append(text);
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace clocksmith
