#include "datasets/photos/names.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <boost/regex.hpp>
#include <unicode/normalizer2.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "datasets/photos/label_text.hpp"
#include "datasets/tables/table.hpp"

namespace clocksmith {
namespace {

Answer answer_of(const boost::smatch& match) {
  return read_hour_and_minute(match["hour"].str(), match["minute"].str(),
                              parse_meridiem(match["half"].str()));
}

boost::regex compile(std::string_view pattern) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> parts{
      // With nothing between them, as in 0305, all but the hour have two digits.
      {{"{hour}{minute}{second}", R"((?<!\d)(?<hour>\d{1,2})(?<minute>\d\d)\d\d(?!\d))"},
       {"{hour}{minute}", R"((?<!\d)(?<hour>\d{1,2})(?<minute>\d\d)(?!\d))"},
       {"{second}", R"(\d{1,2})"},
       {"{hour}", R"((?<!\d)(?<hour>\d{1,2}))"},
       {"{minute}", R"((?<minute>\d{1,2})(?!\d))"},
       {"{ampm}", R"((?<half>[ap]\.?m\.?))"},
       {"*", "[^/]*"}}};
  std::string expression = "(?:.*/)?";
  if (!pattern.contains("{ampm}")) expression += "(?<half>)";
  while (!pattern.empty()) {
    const auto* part =
        std::ranges::find_if(parts, [&](const auto& p) { return pattern.starts_with(p.first); });
    if (part != parts.end()) {
      expression += part->second;
      pattern.remove_prefix(part->first.size());
    } else {
      expression += strf("\\x{:02x}", static_cast<unsigned char>(pattern.front()));
      pattern.remove_prefix(1);
    }
  }
  return boost::regex(expression + R"((?:\.\w+)?)", boost::regex::icase);
}

Answer read_by(const boost::regex& form, const std::string& pattern, const std::string& name) {
  boost::smatch match;
  if (!boost::regex_match(name, match, form)) {
    throw BadRow(strf("the name does not fit the pattern {}. Rename the file", quote(pattern)));
  }
  return answer_of(match);
}

std::vector<boost::smatch> matches(const std::string& text, const boost::regex& form) {
  return {boost::sregex_iterator(text.begin(), text.end(), form), {}};
}

// Numbers that are joined to each other and to no word.
std::vector<boost::smatch> number_runs(const std::string& name) {
  static const boost::regex run(R"((?<![a-z\d])\d+(?:[-_.]\d+(?![a-z\d]))+)");
  return matches(name, run);
}

const boost::regex& date_form() {
  static const boost::regex form(
      R"((?<!\d)(?:(?:19|20)\d\d(?:([-_. /])(?:0?[1-9]|1[0-2])\1[0-3]?\d(?!\d)|(?:0[1-9]|1[0-2])[0-3]\d(?=\D|$|\d{4}))|)"
      R"([0-3]?\d([-_.])[0-3]?\d\2(?:(?:19|20)\d\d(?!\d)|\d\d(?=,? (?:at |\d))))|)"
      R"((?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-_., ]+(?:[0-3]?\d(?:st|nd|rd|th)?[-_., ]+)?(?:19|20)\d\d(?!\d))");
  return form;
}

// Whether a name with a time in it says when the picture was taken: by a date, by the program that made
// it, or by a camera's word before a time to the second. `folder` is the path to it, where a date or a
// program counts only beside a bare time or one to the second.
bool is_capture_name(const std::string& stem, const std::string& folder) {
  static const boost::regex maker(
      R"(screen[-_ ]?(?:shot|cap|grab|rec)|bildschirm|captur[ae] d|whatsapp|telegram|snapshot|vlcsnap|(?<![a-z])snip|)"
      R"(^(?:img|vid|pxl|dsc|photo|cam|webcam|capture|frame)(?:\d{1,2}[-_ ]|\D*)\d\d[-_.:]\d\d[-_.:]\d\d)");
  static const boost::regex only_numbers(R"([-_.:\d]+)");
  static const boost::regex to_the_second(R"(\d[-_.:]\d\d[-_.:]\d\d)");
  if (boost::regex_search(stem, date_form()) || boost::regex_search(stem, maker)) return true;
  const bool dated = boost::regex_search(folder, date_form());
  if (boost::regex_search(stem, to_the_second)) return dated || boost::regex_search(folder, maker);
  // The date must be the name of the picture's own folder, or end in it.
  boost::smatch date;
  return boost::regex_match(stem, only_numbers) && boost::regex_search(folder, date, date_form()) &&
         !date.suffix().str().contains('/');
}

// A pattern for each place in a name, from `start` on, where a time could stand.
std::vector<std::string> patterns_for(const std::string& stem, std::ptrdiff_t start) {
  static const boost::regex place(R"((?<!\d)(?=(\d{1,2}([-_.:h ])\d\d|\d{6}|\d{4})(?!\d)))");
  std::vector<std::string> patterns;
  for (const boost::smatch& match : matches(stem, place)) {
    if (match.position() < start) continue;
    const auto first = static_cast<std::size_t>(match.position());
    const std::size_t end = first + static_cast<std::size_t>(match.length(1));
    std::string pattern = strf("{}{{hour}}{}{{minute}}{}", first > 0 ? "*" + stem.substr(first - 1, 1) : "",
                               match.str(2), match.length(1) == 6 ? "{second}" : "");
    // A * takes all that it can, so each later separator is spelt out to hold the time in its place.
    const auto later = end < stem.size() ? std::ranges::count(stem.substr(end), stem[end]) : 0;
    for (std::ptrdiff_t i = 0; i < later; ++i) pattern += {stem[end], '*'};
    if (later <= 4) patterns.push_back(pattern);
  }
  return patterns;
}

class UsualNames {
 public:
  // Three numbers are HH_MM_SS only if that suits the whole set, since a counter or a date looks the same.
  explicit UsualNames(std::vector<std::string> all) : all_(std::move(all)) {
    static const boost::regex three(R"(\d+[-_.]\d+[-_.]\d+)");
    static const boost::regex date(R"(\d\d.(?:0[1-9]|1[0-2]).(?!00)\d\d)");
    std::size_t count = 0;
    std::size_t dates = 0;
    for (const std::string& name : all_) {
      const std::string stem = lower(fs::path(name).stem().string());
      for (const boost::smatch& run : number_runs(stem)) {
        if (!boost::regex_match(run.str(), three) || is_capture_name(stem, "")) continue;
        ++count;
        if (boost::regex_match(run.str(), date)) ++dates;
        if (!boost::regex_match(run.str(), with_seconds())) seconds_ = false;
      }
    }
    if (dates == count && count >= 3) seconds_ = false;
  }

  Answer operator()(const fs::path& relative) {
    static const boost::regex only_a_time(R"(\d{1,2}([-_.:h])\d\dm?(?: ?[ap]\.?m\.?)?)", boost::regex::icase);
    static const boost::regex day_of_year(
        R"((?:.*/)?(?:19|20)\d\d/(?:0[1-9]|1[0-2])[-_.](?:0[1-9]|[12]\d|3[01]))");
    const std::string folder = relative.parent_path().filename().string();
    boost::smatch match;
    if (!boost::regex_match(folder, match, only_a_time)) return read_name(relative);
    const std::string by_folder = strf("--name-pattern '{{hour}}{}{{minute}}/*'", match.str(1));
    if (boost::regex_match(relative.parent_path().string(), day_of_year))
      throw BadRow(
          strf("the folder's name may be a date. {} or, if it is the time, pass {}", add_labels, by_folder));
    const Answer answer = read_time(folder);
    try {
      if (read_name(relative).time() == answer.time()) return answer;
    } catch (const BadRow&) {
      return answer;
    }
    throw BadRow(strf("the folder and the name give different times. {} or, to go by the folder, pass {}",
                      add_labels, by_folder));
  }

 private:
  Answer read_name(const fs::path& relative) {
    // AM or PM, an "h" or a colon marks a time.
    static const boost::regex marked(
        R"((?<!\d)(?<hour>\d{1,2})(?:[-_.:h](?<minute>\d\d)(?:[-_.:]\d\d)?(?:[ _]|\xe2\x80\xaf)?(?<half>[ap]\.?m)(?![a-z])|[:h](?<minute>\d\d)(?::\d\d)?(?!\d)))");
    static const boost::regex bare(R"((?<hour>\d{1,2})[-_.](?<minute>\d\d)(?<half>))");

    const std::string stem = lower(relative.stem().string());
    const std::vector<boost::smatch> times = matches(stem, marked);
    const std::vector<boost::smatch> runs = number_runs(stem);
    if (times.empty() && runs.empty()) {
      throw BadRow(strf("there is no label file, and the name holds no time. {}{}", add_labels,
                        hint(stem, "if it does")));
    }
    if (is_capture_name(stem, lower(relative.parent_path().string()))) {
      throw BadRow(
          strf("the name says when the picture was taken, which need not be what the clock shows. {}{}",
               add_labels, hint(stem, "if the clocks were right", true)));
    }
    if (times.size() == 1) return answer_of(times[0]);
    if (boost::smatch match; times.empty() && runs.size() == 1) {
      const auto is = [&](const boost::regex& form) {
        return boost::regex_match(runs[0][0].first, runs[0][0].second, match, form);
      };
      if (is(bare) || (seconds_ && is(with_seconds()))) return answer_of(match);
    }
    throw BadRow(strf("the numbers in the name can be read in more than one way. {}{}", add_labels,
                      hint(stem, "to say where the time is")));
  }

  static constexpr std::string_view add_labels = "Add a labels.csv with the columns file and time";

  static const boost::regex& with_seconds() {
    static const boost::regex form(R"((?<hour>[01]\d|2[0-4])[-_.](?<minute>[0-5]\d)[-_.][0-5]\d(?<half>))");
    return form;
  }

  // Offers only patterns that read every name of the set. A capture time starts right after its date, or is
  // the one with seconds.
  std::string hint(const std::string& stem, std::string_view when, bool capture = false) {
    boost::smatch date;
    static const boost::regex before_seconds(R"((?=\d\d[-_.:]\d\d[-_.:]\d\d))");
    const bool dated = boost::regex_search(stem, date, date_form()) ||
                       (capture && boost::regex_search(stem, date, before_seconds));
    std::vector<std::string> options;
    for (const std::string& pattern : patterns_for(stem, dated ? date.position() + date.length() : 0)) {
      const std::string option = strf("--name-pattern '{}'", pattern);
      if (!pattern.contains('\'') && std::ranges::count(options, option) == 0 && reads_all(pattern))
        options.push_back(option);
      if (capture) break;
    }
    return options.empty() ? "" : strf(" or, {}, pass {}", when, alternatives(options));
  }

  bool reads_all(const std::string& pattern) {
    const auto [entry, added] = reads_all_.try_emplace(pattern, true);
    if (!added) return entry->second;
    try {
      const boost::regex form = compile(pattern);
      for (const std::string& name : all_) read_by(form, pattern, name);
    } catch (const BadRow&) {
      entry->second = false;
    }
    return entry->second;
  }

  std::vector<std::string> all_;
  bool seconds_ = true;
  std::map<std::string, bool> reads_all_;
};

}  // namespace

NameReader name_reader(const std::string& pattern, std::vector<std::string> all) {
  if (pattern.empty()) return UsualNames(std::move(all));
  if (!pattern.contains("{hour}") || !pattern.contains("{minute}")) {
    throw InputError(
        strf("--name-pattern is {}, but must hold {{hour}} and {{minute}}, as in '*_{{hour}}_{{minute}}'. "
             "Correct it.",
             quote(pattern)));
  }
  return [pattern, form = compile(pattern)](const fs::path& relative) {
    return read_by(form, pattern, relative.string());
  };
}

std::optional<ClockTime> possible_time_in(const std::string& text) {
  static const boost::regex form(R"(.*(?<!\d)([01]?\d|2[0-4])[-_.:h]?([0-5]\d)(?!\d).*)");
  boost::smatch match;
  if (!boost::regex_match(text, match, form)) return std::nullopt;
  return ClockTime(std::stoi(match.str(1)), std::stoi(match.str(2)));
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

std::vector<std::string> words_in_name(const fs::path& file) {
  static const boost::regex word(
      R"((?i:train|test|val)(?=(?i:set|data|labels?)(?![a-z]))|[A-Z]?[a-z]+|[A-Z]+(?![a-z]))");
  const std::string stem = file.stem().string();
  std::vector<std::string> words;
  for (const boost::smatch& match : matches(stem, word)) words.push_back(lower(match.str()));
  return words;
}

std::string split_in_path(const fs::path& relative) {
  for (const fs::path& folder : relative.parent_path()) {
    if (auto split = known_split(folder.string())) return *split;
  }
  if (!has_table_name(relative)) return {};
  std::set<std::string> splits;
  for (const std::string& word : words_in_name(relative)) {
    if (const auto split = known_split(word)) splits.insert(*split);
  }
  return splits.size() == 1 ? *splits.begin() : "";
}

std::string split_in_longer_name(const fs::path& relative) {
  static const boost::regex filler("[-_ ]?(?:images?|imgs?|photos|pictures|data|set)$", boost::regex::icase);
  for (const fs::path& folder : relative.parent_path()) {
    if (auto split = known_split(boost::regex_replace(folder.string(), filler, ""))) return *split;
  }
  return {};
}

}  // namespace clocksmith
