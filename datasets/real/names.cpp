#include "datasets/real/names.hpp"

#include <boost/regex.hpp>
#include <unicode/normalizer2.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "datasets/real/label_text.hpp"
#include "datasets/real/table.hpp"

namespace clocksmith {
namespace {

Answer answer_of(const boost::smatch& match) {
  return read_hour_and_minute(match["hour"].str(), match["minute"].str(),
                              parse_meridiem(match["half"].str()));
}

[[noreturn]] void refuse_doubt(const std::string& name) {
  throw BadRow(
      strf("the numbers in {} can be read in more than one way. Say where the time is with --name-pattern, "
           "as in '*_{{hour}}_{{minute}}'",
           quote(name)));
}

std::optional<Answer> time_in(const std::string& name) {
  // AM or PM, an "h" or a colon marks a time. Two bare numbers do only when no third is joined to them, as in
  // a date.
  static const boost::regex marked(
      R"((?<!\d)(?<hour>\d{1,2})(?:[-_.:h](?<minute>\d\d)(?:[-_.:]\d\d)?[ _]?(?<half>[ap]\.?m)(?![a-z])|[:h](?<minute>\d\d)(?::\d\d)?(?!\d)))");
  static const boost::regex run(R"((?<![a-z\d])\d+(?:[-_.]\d+(?![a-z\d]))+)");
  static const boost::regex bare(R"((?<hour>\d{1,2})[-_.](?<minute>\d\d)(?<half>))");
  const std::string lowered = lower(name);
  for (const boost::regex* form : {&marked, &run}) {
    const std::vector<boost::smatch> found(boost::sregex_iterator(lowered.begin(), lowered.end(), *form), {});
    if (found.empty()) continue;
    if (found.size() > 1) refuse_doubt(name);
    if (form == &marked) return answer_of(found[0]);
    boost::smatch match;
    if (!boost::regex_match(found[0][0].first, found[0][0].second, match, bare)) refuse_doubt(name);
    return answer_of(match);
  }
  return std::nullopt;
}

Answer read_usual_name(const fs::path& relative) {
  static const boost::regex only_a_time(R"(\d{1,2}[-_.:h]\d\dm?(?: ?[ap]\.?m\.?)?)", boost::regex::icase);
  const std::string folder = relative.parent_path().filename().string();
  if (boost::regex_match(folder, only_a_time)) return read_time(folder);
  if (const auto answer = time_in(relative.stem().string())) return *answer;
  throw BadRow(
      "there is no label file, and the name holds no time. Add a labels.csv with the columns file and time, "
      "or pass --name-pattern");
}

boost::regex compile(std::string_view pattern) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> parts{
      {{"{hour}", R"((?<!\d)(?<hour>\d{1,2}))"},
       {"{minute}", R"((?<minute>\d{1,2})(?!\d))"},
       {"{ampm}", R"((?<half>[ap]\.?m\.?))"},
       {"*", "[^/]*"}}};
  std::string expression = "(?:.*/)?";
  if (pattern.find("{ampm}") == std::string_view::npos) expression += "(?<half>)";
  while (!pattern.empty()) {
    const auto* part =
        std::ranges::find_if(parts, [&](const auto& p) { return pattern.starts_with(p.first); });
    // With nothing between them, as in 0305, the minute is the last two digits.
    if (pattern.starts_with("{hour}{minute}")) {
      expression += R"((?<!\d)(?<hour>\d{1,2})(?<minute>\d\d)(?!\d))";
      pattern.remove_prefix(14);
    } else if (part != parts.end()) {
      expression += part->second;
      pattern.remove_prefix(part->first.size());
    } else {
      expression += strf("\\x{:02x}", static_cast<unsigned char>(pattern.front()));
      pattern.remove_prefix(1);
    }
  }
  return boost::regex(expression + R"((?:\.\w+)?)", boost::regex::icase);
}

}  // namespace

NameReader name_reader(const std::string& pattern) {
  if (pattern.empty()) return read_usual_name;
  if (pattern.find("{hour}") == std::string::npos || pattern.find("{minute}") == std::string::npos) {
    throw InputError(
        strf("--name-pattern is {}, but must hold {{hour}} and {{minute}}, as in '*_{{hour}}_{{minute}}'. "
             "Correct it.",
             quote(pattern)));
  }
  return [pattern, form = compile(pattern)](const fs::path& relative) {
    const std::string name = relative.string();
    boost::smatch match;
    if (!boost::regex_match(name, match, form)) {
      throw BadRow(strf("the name does not fit the pattern {}. Rename the file", quote(pattern)));
    }
    return answer_of(match);
  };
}

std::string fold_name(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  std::string folded;
  icu::StringByteSink<std::string> sink(&folded);
  if (folding != nullptr) folding->normalizeUTF8(0, name, sink, nullptr, status);
  if (U_FAILURE(status)) throw std::runtime_error(strf("cannot compare file names: {}", u_errorName(status)));
  return folded;
}

std::string split_in_path(const fs::path& relative) {
  for (const fs::path& folder : relative.parent_path()) {
    if (auto split = known_split(folder.string())) return *split;
  }
  if (!has_table_name(relative)) return {};
  const std::string stem = relative.stem().string();
  const auto first = known_split(stem.substr(0, stem.find_first_of("-_. ")));
  return first.value_or(known_split(stem.substr(stem.find_last_of("-_. ") + 1)).value_or(""));
}

}  // namespace clocksmith
