#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "datasets/exchange/answered.hpp"
#include "datasets/photos/columns.hpp"
#include "datasets/photos/label_text.hpp"
#include "datasets/photos/photo_set.hpp"
#include "datasets/splits/splits.hpp"
#include "datasets/subset.hpp"

namespace clocksmith {
namespace {

// Beside --data, "answer" may be the truth. Here it is the model's, if the truth has a name of its own.
std::optional<std::size_t> find_answer(std::span<const std::string> header, const DataRequest& request) {
  const ColumnNames names(request.columns);
  if (const auto prediction = names.find(header, "prediction")) return prediction;
  if (plain_name(join(request.columns, ",")).contains("prediction=")) return std::nullopt;
  const auto answer = find_column(header, std::array<std::string, 2>{"modelanswer", "answer"});
  if (!answer) return std::nullopt;
  std::vector<std::string> others(header.begin(), header.end());
  others[*answer].clear();
  // "Text" and "reading" say no more than "answer" does about whose it is.
  for (std::string& name : others) {
    if (plain_name(name) == "text" || plain_name(name) == "reading") name.clear();
  }
  return names.has_labels(others) ? answer : std::nullopt;
}

// A log's "time" may be when the model answered, or how long it took.
void refuse_rival_truths(const Table& table, const ColumnNames& names, std::size_t truth) {
  std::vector<std::string> others = table.columns;
  others[truth].clear();
  while (const auto rival = names.find(others, "time")) {
    for (const Table::Row& row : table.rows) {
      const std::string& cell = row.cells[*rival];
      constexpr std::size_t longest_label = 12;
      const auto time = cell.size() <= longest_label ? parse_answer(cell).time() : std::nullopt;
      if (!time || time == parse_answer(row.cells[truth]).time()) continue;
      throw InputError(
          strf("{}: {} is {} and {} is {}, but only one can be the truth. Name it with --columns time=NAME.",
               table.place(row), table.columns[truth], quote(row.cells[truth]), table.columns[*rival],
               quote(cell)));
    }
    others[*rival].clear();
  }
}

// A row's id is its position, since rows need no file name and may repeat one.
Listing list_truths(const Table& table, const ColumnNames& names, const std::string& group) {
  const LabelColumns columns(table, names);
  const auto file = names.find(table.columns, "file");
  const auto grouping = find_column(table.columns, std::array{plain_name(group)});
  if (!group.empty() && !grouping) {
    throw InputError(strf("--group is {}, but {} has no such column. Use {}.", quote(group),
                          table.path.string(), alternatives(table.columns)));
  }
  Listing listing{table.path.filename().string()};
  for (const Table::Row& row : table.rows) {
    Photo& photo = listing.photos.emplace_back(Photo{.place = table.place(row)});
    try {
      photo.record = columns.read(row);
    } catch (const BadRow& error) {
      photo.fault = error.what();
    }
    Tags& tags = photo.record.tags;
    if (file) tags.emplace(tags.begin(), table.columns[*file], row.cells[*file]);
    if (file && table.columns[*file] != "file") tags.emplace(tags.begin(), "file", row.cells[*file]);
    if (!group.empty()) tags.emplace(tags.begin(), "group", row.cells[*grouping]);
    photo.record.id = strf("{}", listing.photos.size());
  }
  return listing;
}

DatasetPtr rows_to_score(DatasetPtr whole, const DataRequest& request) {
  const std::size_t splits = split_names(*whole).size();
  if (splits == 0 && !request.split.empty()) {
    throw InputError(
        strf("--split is {}, but {} has no split column. Leave it out.", quote(request.split), request.data));
  }
  const std::size_t size = whole->size();
  if (splits > 1 || !request.split.empty())
    whole = named_split(whole, request.split.empty() ? "test" : request.split);
  if (whole->size() < size)
    log_info(strf("{} rows of {} are outside the split that is scored.", size - whole->size(), request.data));
  return first_of(whole, request.count);
}

std::pair<DatasetPtr, Replies> read_rows(DataRequest request) {
  const Table table = read_table(request.data, [&](std::span<const std::string> header) {
    return find_answer(header, request) && ColumnNames(request.columns).has_labels(header);
  });
  const auto answer = find_answer(table.columns, request);
  if (answer) request.columns.push_back("prediction=" + table.columns[*answer]);
  const ColumnNames names(request.columns);
  if (!answer || !names.has_labels(table.columns) || names.find(table.columns, "time") == answer) {
    throw InputError(
        strf("{} has no header with both a truth and a prediction. Give the truth with --data, or name the "
             "columns with --columns time=NAME,prediction=NAME.",
             request.data));
  }
  if (table.rows.empty())
    throw InputError(strf("{} has a header, but no rows. Add the answers.", request.data));
  const auto truth = names.find(table.columns, "time");
  if (truth) refuse_rival_truths(table, names, *truth);
  log_info(strf("{}: scoring the column {} against {}.", request.data, quote(table.columns[*answer]),
                truth ? quote(table.columns[*truth]) : "the hour and minute"));
  const DatasetPtr data =
      rows_to_score(photo_set(list_truths(table, names, request.group), request), request);
  Replies replies(data->size());
  parallel_each(replies.size(), [&](std::size_t i) {
    replies[i] = reply_of(table.rows[std::stoul(data->record(i).id) - 1].cells[*answer]);
  });
  return {data, std::move(replies)};
}

void require_same_rows(const Dataset& first, const Dataset& second) {
  const auto refuse = [&](const std::string& what, const std::string& there, const std::string& here) {
    throw InputError(
        strf("{} is {} in {} and {} in {}, but two tables are compared row by row. Give them the same "
             "rows in the same order, or match them by file name with --data.",
             what, there, first.origin().name, here, second.origin().name));
  };
  if (first.size() != second.size())
    refuse("the number of rows", strf("{}", first.size()), strf("{}", second.size()));
  for (std::size_t i = 0; i < first.size(); ++i) {
    const Record a = first.record(i);
    const Record b = second.record(i);
    if (a.label.truth.code() != b.label.truth.code())
      refuse("the truth of row " + a.id, a.label.truth.text(), b.label.truth.text());
    if (!a.tag("file").empty() && !b.tag("file").empty() && a.tag("file") != b.tag("file"))
      refuse("the file of row " + a.id, quote(a.tag("file")), quote(b.tag("file")));
  }
}

}  // namespace

Answered read_answered(std::span<const std::string> files, DataRequest request) {
  request.need = Need::answers;
  Answered answered{.files = {files.begin(), files.end()}, .by_row = true};
  for (const std::string& file : files) {
    request.data = file;
    auto [data, replies] = read_rows(request);
    if (!answered.data) answered.data = data;
    if (answered.data != data) require_same_rows(*answered.data, *data);
    answered.replies.push_back(std::move(replies));
  }
  return answered;
}

}  // namespace clocksmith
