#include <algorithm>

#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>
#include <arrow/util/utf8.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "datasets/tables/table.hpp"

namespace clocksmith {
namespace {

// Arrow's chunker finds where a record ends, and its parser is given that whole record. One at a time, each
// has its physical line and may have any number of cells. The text must end with a line end.
class Records {
 public:
  Records(const fs::path& path, std::string_view text, char separator)
      : path_(path), rest_(std::make_shared<arrow::Buffer>(text)) {
    options_.delimiter = separator;
    options_.newlines_in_values = true;
    options_.ignore_empty_lines = false;
    chunker_ = arrow::csv::MakeChunker(options_);
  }

  bool done() const { return rest_->size() == 0; }

  Table::Row next() {
    const std::string_view record = take_record();
    Table::Row row{line_};
    arrow::csv::BlockParser parser(options_, -1, -1, 1);
    std::uint32_t used = 0;
    check(parser.ParseFinal(record, &used));
    check(parser.VisitLastRow([&](const std::uint8_t* data, std::uint32_t size, bool quoted) {
      std::string_view cell = trim({reinterpret_cast<const char*>(data), size});
      // People type a space between the separator and the quote.
      if (!quoted && cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"')) {
        cell = trim(cell.substr(1, cell.size() - 2));
      }
      row.cells.emplace_back(cell);
      return arrow::Status::OK();
    }));
    line_ += lines_in(record);
    return row;
  }

 private:
  static std::size_t lines_in(std::string_view record) {
    return static_cast<std::size_t>(std::ranges::count(record, record.back()));
  }

  std::string_view take_record() {
    const std::string_view before(*rest_);
    std::int64_t count = 1;
    std::shared_ptr<arrow::Buffer> after;
    const bool ends =
        chunker_->ProcessSkip(arrow::SliceBuffer(rest_, 0, 0), rest_, false, &count, &after).ok();
    const std::string_view record =
        ends ? before.substr(0, before.size() - std::string_view(*after).size()) : before;
    // A slice keeps its parent alive, so slices of slices would form a chain as long as the file.
    rest_ = std::make_shared<arrow::Buffer>(before.substr(record.size()));
    if (!arrow::util::ValidateUTF8(record)) refuse("the text is not UTF-8. Save the file as CSV UTF-8");
    // The chunker's vector search stops at a NUL, and may then miss a quote or a line end.
    if (record.contains('\0'))
      refuse("the text holds a NUL character. Remove it, or save the file as CSV UTF-8");
    if (!ends || (lines_in(record) > 1 && std::ranges::count(record, '"') % 2 == 1)) {
      refuse("a quote opens and is never closed, which would swallow the rows below. Close it");
    }
    return record;
  }

  void check(const arrow::Status& status) const {
    if (!status.ok()) refuse(status.message() + ". Correct the line");
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(strf("{}:{}: {}.", path_.string(), line_, reason));
  }

  const fs::path& path_;
  std::shared_ptr<arrow::Buffer> rest_;
  std::unique_ptr<arrow::Chunker> chunker_;
  arrow::csv::ParseOptions options_ = arrow::csv::ParseOptions::Defaults();
  std::size_t line_ = 1;
};

bool is_blank(const std::string& cell) {
  return cell.empty();
}

void read_rows(Records& records, Table& table) {
  while (!records.done()) {
    Table::Row row = records.next();
    const bool comment = row.cells.size() == 1 && row.cells[0].starts_with('#');
    if (comment || std::ranges::all_of(row.cells, is_blank) || row.cells == table.columns) continue;
    while (row.cells.size() > table.columns.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > table.columns.size()) {
      row.fault =
          strf("the row has {} cells, but the header has {}. Put quotes around text that holds the separator",
               row.cells.size(), table.columns.size());
    }
    table.rows.push_back(std::move(row));
  }
  table.fill_rows();
}

}  // namespace

Table read_csv(const fs::path& path, const HeaderTest& is_header) {
  std::string bytes = read_file(path, std::uint64_t{2} << 30U);
  if (!bytes.ends_with('\n') && !bytes.ends_with('\r')) bytes += '\n';
  std::string_view text = bytes;
  if (text.starts_with("\ufeff")) text.remove_prefix(3);
  arrow::util::InitializeUTF8();

  // The header is the first record that passes the test under some separator.
  std::vector<std::optional<Records>> readings;
  for (const char separator : {',', ';', '\t', '|'})
    readings.emplace_back(std::in_place, path, text, separator);
  Table table{path};
  for (int record = 0; record < 100; ++record) {
    for (std::optional<Records>& records : readings) {
      if (!records || records->done()) continue;
      try {
        Table::Row header = records->next();
        if (!is_header(header.cells)) continue;
        table.columns = std::move(header.cells);
      } catch (const InputError&) {
        // Quotes that are sound under one separator need not be under another.
        records.reset();
        if (std::ranges::none_of(readings, [](const auto& other) { return other.has_value(); })) throw;
        continue;
      }
      read_rows(*records, table);
      return table;
    }
  }
  return table;
}

}  // namespace clocksmith
