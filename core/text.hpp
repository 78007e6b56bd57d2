#pragma once

#include <cstdint>
#include <format>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clocksmith {

std::string format_erased(std::string_view pattern, std::format_args args);

/// std::format, with its machinery compiled once and not in every file.
template <class... Args>
std::string strf(std::format_string<const Args&...> pattern, const Args&... args) {
  return format_erased(pattern.get(), std::make_format_args(args...));
}

/// Lower-cases ASCII letters only.
std::string lower(std::string_view text);

/// Removes white space, no-break spaces included, from both ends.
std::string_view trim(std::string_view text);

std::string join(std::span<const std::string> parts, std::string_view separator);

/// "a, b or c".
std::string alternatives(std::span<const std::string> parts);

/// Users' text in a message: quoted, cut short, and with no control characters.
std::string quote(std::string_view text);

/// The whole of `text` as a finite number.
std::optional<double> parse_number(std::string_view text);

/// A whole number that may be written as 12k, 1.5M or 1_000.
std::optional<std::int64_t> parse_count(std::string_view text);

/// The shortest spelling that parse_count reads back: 12000 is "12k".
std::string count_text(std::int64_t count);

std::string bytes_text(double bytes);
std::string duration_text(double seconds);

/// Orders digit runs by value, so that 2.jpg comes before 10.jpg.
bool natural_less(std::string_view a, std::string_view b);

/// " Did you mean X?" when one of `known` is a slip away from `word`, or nothing.
std::string suggestion(std::string_view word, std::span<const std::string> known);

/// One CSV cell. Text that a spreadsheet would run as a formula gets `guard` in front;
/// for a relative path, "./" keeps its meaning.
std::string csv_cell(std::string_view text, std::string_view guard = "'");

}  // namespace clocksmith
