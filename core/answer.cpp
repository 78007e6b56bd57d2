#include "core/answer.hpp"

#include <boost/regex.hpp>

#include "core/text.hpp"

namespace clocksmith {
namespace {

// What is left once reasoning is cut away. Reasoning that never ends leaves nothing.
std::string_view conclusion(std::string_view text) {
  for (const std::string_view tag : {"think", "thinking", "reasoning"}) {
    if (const auto end = text.rfind(strf("</{}>", tag)); end != std::string_view::npos) {
      text.remove_prefix(end + tag.size() + 3);
    }
    text = text.substr(0, text.find(strf("<{}>", tag)));
  }
  if (const auto start = text.rfind("<answer>"); start != std::string_view::npos) {
    text.remove_prefix(start);
    text = text.substr(0, text.find("</answer>"));
  }
  return text;
}

std::optional<boost::cmatch> last_match(std::string_view text, const boost::regex& pattern) {
  std::optional<boost::cmatch> last;
  for (boost::cregex_iterator it(std::to_address(text.begin()), std::to_address(text.end()), pattern), end;
       it != end; ++it) {
    last = *it;
  }
  return last;
}

}  // namespace

Answer Answer::from_code(std::int64_t code, Meridiem meridiem) {
  Answer answer;
  if (code >= 0 && code <= no_clock_code) answer.code_ = static_cast<std::int16_t>(code);
  if (answer.time()) answer.meridiem_ = meridiem;
  return answer;
}

std::string Answer::text() const {
  if (const auto shown = time()) return shown->text();
  return is_unparsed() ? "" : "NO CLOCK";
}

Answer answer_from(int hour, int minute, Meridiem stated) {
  if (stated == Meridiem::unknown && hour > 12) stated = hour == 24 ? Meridiem::am : Meridiem::pm;
  return Answer(ClockTime(hour, minute), stated);
}

Meridiem parse_meridiem(std::string_view text) {
  std::string letters = lower(trim(text));
  std::erase_if(letters, [](char c) { return c == '.' || c == ' '; });
  if (letters == "am") return Meridiem::am;
  return letters == "pm" ? Meridiem::pm : Meridiem::unknown;
}

Answer parse_answer(std::string_view text) {
  static const std::string half = R"((?:(?:[ *]|\xc2\xa0|\xe2\x80\xaf){0,3}(?<half>[ap]\.? ?m)\b)?)";
  // In order of trust. "3 o'clock" comes last, since models also use it to say where a hand points.
  static const std::array<boost::regex, 3> patterns{
      boost::regex(
          R"((?<!\d)(?<!\d:)(?<hour>\d{1,2})(?:\:| : |\xef\xbc\x9a)(?<minute>\d\d)(?:\:\d\d)?(?!\d))" + half +
          R"(|\bno[ _](?:analog(?:ue)? )?clock\b)"),
      boost::regex(
          R"((?<![\d.])(?<hour>\d{1,2})(?:h|\.(?=\d\d(?: ?[ap]\.?m\b|\W*\z)))(?<minute>\d\d)(?!\d))" + half),
      boost::regex(R"((?<![\d.:])(?<hour>\d{1,2})(?: ?o(?:'|\xe2\x80\x99| )?clock\b|(?= ?[ap]\.?m\b)))" +
                   half)};

  const std::string lowered = lower(text);
  for (const auto& pattern : patterns) {
    const auto found = last_match(conclusion(lowered), pattern);
    if (!found) continue;
    const auto& match = *found;
    if (!match["hour"].matched) return Answer::no_clock();
    const int hour = std::stoi(match["hour"].str());
    const int minute = match["minute"].matched ? std::stoi(match["minute"].str()) : 0;
    if (hour > 24 || minute > 59) return {};
    return answer_from(hour, minute, parse_meridiem(match["half"].str()));
  }
  return {};
}

}  // namespace clocksmith
