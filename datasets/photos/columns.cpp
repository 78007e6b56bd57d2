#include "datasets/photos/columns.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "datasets/photos/label_text.hpp"
#include "datasets/photos/names.hpp"

namespace clocksmith {
namespace {

// For each role, its usual plain names, the most specific first. "answer" is not a prediction, since files of
// results often keep the truth under that name.
const std::map<std::string, std::vector<std::string>> usual_names{
    {"file",
     {"imagepath", "filepath", "file", "filename", "imagefilename", "imagefile", "imagename", "path", "image",
      "imgpath", "imgname", "img", "photo", "picture", "name", "id", "imageid"}},
    {"time",
     {"time", "timestring", "clocktime", "timelabel", "truth", "groundtruth", "label", "labels", "text",
      "answer", "reading"}},
    {"hour", {"hour", "hours", "hr", "hh"}},
    {"minute", {"minute", "minutes", "min", "mins", "mm", "m"}},
    {"ampm", {"ampm", "meridiem"}},
    {"split", {"split", "subset", "set", "dataset", "partition"}},
    {"box", {"bboxdet", "bbox", "box"}},
    {"corners", {"bboxxyxy", "boxxyxy", "xyxy"}},
    {"x", {"x", "xmin", "x1", "left"}},
    {"y", {"y", "ymin", "y1", "top"}},
    {"w", {"w", "boxwidth", "width"}},
    {"h", {"h", "boxheight", "height"}},
    {"right", {"xmax", "x2", "right"}},
    {"bottom", {"ymax", "y2", "bottom"}},
    {"prediction",
     {"prediction", "predict", "pred", "predicted", "predictedtime", "response", "output", "completion"}}};

}  // namespace

ColumnNames::ColumnNames(std::span<const std::string> mappings) {
  const std::string all = join(mappings, ",");
  for (std::size_t start = 0, end = 0; start < all.size(); start = end + 1) {
    end = std::min(all.find(',', start), all.size());
    const std::string mapping = all.substr(start, end - start);
    const auto equals = mapping.find('=');
    const std::string role = plain_name(mapping.substr(0, equals));
    if (equals == std::string::npos || !usual_names.contains(role)) {
      std::vector<std::string> roles;
      roles.reserve(usual_names.size());
      for (const auto& entry : usual_names) roles.push_back(entry.first);
      throw InputError(strf("--columns has {}, but must be ROLE=NAME, where the role is {}. Correct it.",
                            quote(mapping), alternatives(roles)));
    }
    given_[role] = plain_name(mapping.substr(equals + 1));
  }
}

std::optional<std::size_t> ColumnNames::find(std::span<const std::string> names,
                                             const std::string& role) const {
  if (const auto given = given_.find(role); given != given_.end())
    return find_column(names, std::span(&given->second, 1));
  // The time that the user points to is not overruled by columns that happen to have usual names.
  if ((role == "hour" || role == "minute") && given_.contains("time")) return std::nullopt;
  if (role == "time" && given_.contains("hour")) return std::nullopt;
  std::vector<std::string> usual = usual_names.at(role);
  if (role == "hour" && !find(names, "x")) usual.emplace_back("h");  // beside x, it is a height
  for (const auto& entry : given_) std::erase(usual, entry.second);
  return find_column(names, usual);
}

bool ColumnNames::has_labels(std::span<const std::string> names) const {
  return find(names, "time") || (find(names, "hour") && find(names, "minute"));
}

void ColumnNames::check(const Table& table) const {
  for (const auto& entry : usual_names) {
    const std::string& role = entry.first;
    const auto column = find(table.columns, role);
    if (!column && given_.contains(role) && role != "prediction") {
      throw InputError(strf("{} has no column {} for the {}; it has {}. Correct --columns.",
                            table.path.string(), quote(given_.at(role)), role, join(table.columns, ", ")));
    }
    if (column && std::ranges::count(table.columns, plain_name(table.columns[*column]), plain_name) > 1) {
      throw InputError(strf("{} has two columns called {}. Rename one.", table.path.string(),
                            quote(table.columns[*column])));
    }
  }
}

LabelColumns::LabelColumns(const Table& table, const ColumnNames& names) : table_(table) {
  names.check(table);
  std::vector<bool> used(table.columns.size());
  const auto take = [&](const std::string& role) {
    const Column column = names.find(table.columns, role);
    if (column) used[*column] = true;
    return column;
  };
  file_ = take("file");
  time_ = take("time");
  if (names.find(table.columns, "hour") && names.find(table.columns, "minute")) {
    hour_ = take("hour");
    minute_ = take("minute");
  }
  meridiem_ = take("ampm");
  box_is_corners_ = names.is_given("corners") || !names.find(table.columns, "box");
  box_ = take(box_is_corners_ ? "corners" : "box");
  // A column called "set" or "dataset" may name where a photo came from, not its split.
  if (const Column split = names.find(table.columns, "split")) {
    const auto is_split = [&](const Table::Row& row) { return known_split(row.cells[*split]).has_value(); };
    if (plain_name(table.columns[*split]) == "split" || std::ranges::any_of(table.rows, is_split))
      split_ = take("split");
  }
  section_ = find_column(table.columns, std::array<std::string, 1>{"section"});
  if (!names.is_given("corners") && names.find(table.columns, "x") && names.find(table.columns, "y")) {
    // Beside corners, a width and a height are the image's.
    sides_are_corners_ = names.find(table.columns, "right") && names.find(table.columns, "bottom");
    sides_ = {take("x"), take("y"), take(sides_are_corners_ ? "right" : "w"),
              take(sides_are_corners_ ? "bottom" : "h")};
    if (!sides_[2] || !sides_[3]) {
      throw InputError(
          strf("{} has x and y, but no width and height for the box. Add them, or name them with --columns "
               "w=NAME,h=NAME.",
               table.path.string()));
    }
  }
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (used[i]) continue;
    spare_.push_back(i);
    // The last of the usual names may as well hold a caption or a model's answer.
    const std::vector<std::string>& usual = usual_names.at("time");
    const auto vague = std::ranges::find(usual, "text");
    if (time_ && !names.is_given("time") &&
        std::find(usual.begin(), vague, plain_name(table.columns[i])) != vague)
      other_times_.push_back(i);
  }
}

void LabelColumns::name_files_by(std::optional<std::size_t> column) {
  std::erase(spare_, column);
  if (file_) spare_.insert(std::ranges::lower_bound(spare_, *file_), *file_);
  file_ = column;
}

std::string LabelColumns::corners_option() const {
  if (sides_[0])
    return sides_are_corners_ ? "" : strf("right={},bottom={}", name_of(sides_[2]), name_of(sides_[3]));
  return box_is_corners_ ? "" : "corners=" + name_of(box_);
}

Answer LabelColumns::truth_of(const Table::Row& row) const {
  const Meridiem stated = parse_meridiem(cell(row, meridiem_));
  const std::string_view time = cell(row, time_);
  if (time.starts_with("{\""))
    throw BadRow(
        R"(the time is a whole column. Save one record for each picture, as pandas' orient="records" does)");
  if (!hour_ || (cell(row, hour_).empty() && cell(row, minute_).empty() && !time.empty()))
    return read_time(time, stated);
  const Answer truth = read_hour_and_minute(cell(row, hour_), cell(row, minute_), stated);
  if (!time.contains(':')) return truth;
  const Answer also = parse_answer(time);
  if (also.time() && also.time() != truth.time()) {
    throw BadRow(
        strf("hour and minute give {}, but the time is {}. Make them agree, or choose with --columns time={} "
             "or --columns hour={},minute={}",
             truth.text(), quote(time), name_of(time_), name_of(hour_), name_of(minute_)));
  }
  return truth.meridiem() == Meridiem::unknown && also.time() ? also : truth;
}

void LabelColumns::require_one_time(const Table::Row& row, Answer truth) const {
  for (const std::size_t column : other_times_) {
    const std::string_view text = cell(row, column);
    const auto other = !text.contains(':') ? std::nullopt : parse_answer(text).time();
    if (other && other != truth.time()) {
      throw BadRow(strf(
          "the columns {} and {} give different times. Choose with --columns time={} or --columns time={}",
          quote(table_.columns[time_.value_or(0)]), quote(table_.columns[column]), name_of(time_),
          name_of(column)));
    }
  }
}

bool LabelColumns::has_time(const Table::Row& row) const {
  try {
    return !truth_of(row).is_unparsed();
  } catch (const BadRow&) {
    return false;
  }
}

std::optional<Box> LabelColumns::box_of(const Table::Row& row) const {
  const auto is_blank = [&](Column column) {
    static constexpr std::array<std::string_view, 9> blanks{"",     "[]",  "-",    "na",  "n/a",
                                                            "#n/a", "nan", "none", "null"};
    return std::ranges::count(blanks, lower(cell(row, column))) > 0;
  };
  Box box;
  if (!std::ranges::all_of(sides_, is_blank)) {
    const auto side = [&](std::size_t i) {
      return static_cast<float>(read_coordinate(table_.columns[sides_[i].value_or(0)], cell(row, sides_[i])));
    };
    box = {side(0), side(1), side(2), side(3)};
    if (sides_are_corners_) box = from_corners(box);
  } else if (box_ && !is_blank(box_)) {
    box = read_box(table_.columns[*box_], cell(row, box_));
    if (box_is_corners_) box = from_corners(box);
  } else {
    return std::nullopt;
  }
  if (box.width <= 1 || box.height <= 1) {
    throw BadRow(strf("the box is {} by {}, but must be in pixels, and more than 1 each way. Correct the row",
                      box.width, box.height));
  }
  return box;
}

Record LabelColumns::read(const Table::Row& row) const {
  if (!row.fault.empty()) throw BadRow(row.fault);
  const std::string split(cell(row, split_));
  Record record{
      file_of(row), known_split(fold_name(split)).value_or(split_name(split)), {truth_of(row), box_of(row)}};
  require_one_time(row, record.label.truth);
  // A misspelt split would quietly keep its photo out of both training and testing.
  static const std::vector<std::string> usual_splits{"train", "validation", "test"};
  if (const std::string fix = suggestion(record.split, usual_splits);
      !fix.empty() && !known_split(record.split)) {
    throw BadRow(strf("the split is {}.{} Correct the row", quote(record.split), fix));
  }
  if (record.split.empty()) record.split = known_split(cell(row, section_)).value_or("");
  for (const std::size_t column : spare_) {
    if (!row.cells[column].empty() && !table_.columns[column].empty())
      record.tags.emplace_back(table_.columns[column], row.cells[column]);
  }
  return record;
}

}  // namespace clocksmith
