#include "datasets/tables/table.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

bool ends_in(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lower(path.extension().string())) > 0;
}

}  // namespace

bool is_csv(const fs::path& path) {
  return ends_in(path, {".csv", ".tsv"});
}
bool is_json(const fs::path& path) {
  return ends_in(path, {".json", ".jsonl", ".ndjson"});
}
bool is_parquet(const fs::path& path) {
  return ends_in(path, {".parquet"});
}
bool is_text(const fs::path& path) {
  return ends_in(path, {".txt"});
}
bool is_workbook(const fs::path& path) {
  return ends_in(path, {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"});
}

std::string Table::place(const Row& row) const {
  return strf("{}:{}", path.string(), row.line);
}

void Table::fill_rows() {
  constexpr std::size_t harmless = 10'000'000;
  std::size_t written = 0;
  for (const Row& row : rows) written += row.cells.size();
  if (rows.size() * columns.size() > std::max(harmless, 10 * written)) {
    throw InputError(
        strf("{} has {} columns and {} rows, but fewer than a tenth of their cells. Remove the columns that "
             "are not used.",
             path.string(), columns.size(), rows.size()));
  }
  for (Row& row : rows) row.cells.resize(columns.size());
}

bool has_table_name(const fs::path& path) {
  return is_csv(path) || is_text(path) || is_parquet(path) || is_json(path) || is_workbook(path);
}

Table read_table(const fs::path& path, const HeaderTest& is_header) {
  if (is_workbook(path)) {
    throw InputError(
        strf("{} is a workbook, which is not read. Save it as CSV UTF-8 in the same folder.", path.string()));
  }
  const bool parquet = is_parquet(path);
  if (!parquet && !is_json(path)) return read_csv(path, is_header);
  Table table = parquet ? read_parquet(path) : read_json_table(path);
  return is_header(table.columns) ? table : Table{path};
}

std::string plain_name(std::string_view name) {
  std::string plain = lower(trim(name));
  std::erase_if(plain, [](char c) { return std::string_view(" _-./").contains(c); });
  return plain;
}

std::optional<std::size_t> find_column(std::span<const std::string> names,
                                       std::span<const std::string> wanted) {
  for (const std::string& name : wanted) {
    const auto found = std::ranges::find(names, name, plain_name);
    if (found != names.end()) return found - names.begin();
  }
  return std::nullopt;
}

}  // namespace clocksmith
