#include <algorithm>

#include <arrow/csv/parser.h>
#include <arrow/util/utf8.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "datasets/real/table.hpp"

namespace clocksmith {
namespace {

// Has Arrow parse one record at a time, so that each has its physical line and may have any number of cells.
class Records {
 public:
  Records(const fs::path& path, std::string_view text, char separator) : path_(path), rest_(text) {
    options_.delimiter = separator;
    options_.newlines_in_values = true;
    options_.ignore_empty_lines = false;
  }

  bool done() const { return rest_.empty(); }

  Table::Row next() {
    Table::Row row{line_};
    std::uint32_t used = 0;
    for (std::size_t window = 256; row.cells.empty(); window *= 2) {
      arrow::csv::BlockParser parser(options_, -1, -1, 1);
      const bool last = window >= rest_.size();
      check(last ? parser.ParseFinal(rest_, &used) : parser.Parse(rest_.substr(0, window), &used));
      if (parser.num_rows() == 0) {
        if (last) refuse("the line cannot be parsed. Correct it");
        continue;
      }
      check(parser.VisitLastRow([&](const std::uint8_t* data, std::uint32_t size, bool quoted) {
        std::string_view cell = trim({reinterpret_cast<const char*>(data), size});
        // People type a space between the separator and the quote.
        if (!quoted && cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"')) {
          cell = trim(cell.substr(1, cell.size() - 2));
        }
        row.cells.emplace_back(cell);
        return arrow::Status::OK();
      }));
    }
    if (rest_.substr(used - 1).starts_with("\r\n")) ++used;
    advance(used);
    return row;
  }

 private:
  void advance(std::size_t used) {
    const std::string_view record = rest_.substr(0, used);
    if (!arrow::util::ValidateUTF8(record)) refuse("the text is not UTF-8. Save the file as CSV UTF-8");
    const auto lines = static_cast<std::size_t>(
        std::max(std::ranges::count(record, '\n'), std::ranges::count(record, '\r')));
    if (lines > 1 && std::ranges::count(record, '"') % 2 == 1) {
      refuse("a quote opens and is never closed, which would swallow the rows below. Close it");
    }
    line_ += lines;
    rest_.remove_prefix(used);
  }

  void check(const arrow::Status& status) const {
    if (!status.ok()) refuse(status.message() + ". Correct the line");
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(strf("{}:{}: {}.", path_.string(), line_, reason));
  }

  const fs::path& path_;
  std::string_view rest_;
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
    while (row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > table.columns.size()) {
      row.fault =
          strf("the row has {} cells, but the header has {}. Put quotes around text that holds the separator",
               row.cells.size(), table.columns.size());
    }
    row.cells.resize(table.columns.size());
    table.rows.push_back(std::move(row));
  }
}

}  // namespace

Table read_csv(const fs::path& path, const HeaderTest& is_header) {
  const std::string bytes = read_file(path, std::uint64_t{2} << 30U);
  std::string_view text = bytes;
  if (text.starts_with("\ufeff")) text.remove_prefix(3);
  arrow::util::InitializeUTF8();

  // The header is the first record that passes the test under some separator.
  std::vector<Records> readings;
  for (const char separator : {',', ';', '\t', '|'}) readings.emplace_back(path, text, separator);
  Table table{path};
  for (int record = 0; record < 100; ++record) {
    for (Records& records : readings) {
      if (records.done()) continue;
      Table::Row header = records.next();
      if (!is_header(header.cells)) continue;
      table.columns = std::move(header.cells);
      read_rows(records, table);
      return table;
    }
  }
  return table;
}

}  // namespace clocksmith
