#include "datasets/real/layouts.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "datasets/real/columns.hpp"
#include "datasets/real/label_text.hpp"
#include "datasets/real/names.hpp"
#include "datasets/real/picture_folder.hpp"

namespace clocksmith {
namespace {

bool has_label_name(const fs::path& path) {
  const std::string stem = plain_name(path.stem().string());
  return stem == "labels" || stem == "label" || stem == "metadata" || stem == "annotations" ||
         stem == "manifest";
}

[[noreturn]] void refuse_headerless(const fs::path& path) {
  throw InputError(
      strf("{} has no header with a time column, or with hour and minute columns. Add a first line "
           "such as file,time, or name the columns with --columns file=NAME,time=NAME.",
           path.string()));
}

// The label tables among `files`. Other files, such as notes, are passed over if any table is found.
std::vector<Table> read_tables(const std::vector<fs::path>& files, const ColumnNames& names, bool insist) {
  std::vector<Table> tables;
  std::exception_ptr refusal;
  for (const fs::path& file : files) {
    const bool workbook = is_workbook(file);
    const bool meant = insist || is_csv(file) || is_parquet(file) || has_label_name(file);
    try {
      // A time column alone is the last resort, since a title above the header may be just "Time".
      Table table = read_table(file, [&](std::span<const std::string> header) {
        return names.has_labels(header) && (names.find(header, "file") || names.find(header, "hour"));
      });
      if (table.columns.empty() && meant) {
        table =
            read_table(file, [&](std::span<const std::string> header) { return names.has_labels(header); });
      }
      if (table.columns.empty() && meant) refuse_headerless(file);
      if (!table.columns.empty()) tables.push_back(std::move(table));
    } catch (const InputError&) {
      // A split's file that cannot be read must not leave a smaller data set.
      if (meant && !workbook &&
          (is_parquet(file) || has_label_name(file) || !split_in_path(file.filename()).empty()))
        throw;
      if ((meant || workbook) && !refusal) refusal = std::current_exception();
    }
  }
  if (tables.empty() && refusal) std::rethrow_exception(refusal);
  return tables;
}

// Several tables belong together if they are Parquet shards, or each has its own folder or split.
void require_one_set(const std::vector<Table>& tables) {
  std::map<std::pair<fs::path, std::string>, fs::path> parts;
  for (const Table& table : tables) {
    const auto [other, added] =
        parts.try_emplace({table.path.parent_path(), split_in_path(table.path.filename())}, table.path);
    if (!added && !is_parquet(table.path)) {
      throw InputError(strf("both {} and {} hold labels. Give the one that you mean in place of the folder.",
                            other->second.string(), table.path.string()));
    }
  }
}

// Looks in the folder itself and then level by level below it, and at the usual names first.
std::vector<Table> find_tables(const fs::path& folder, const ColumnNames& names) {
  for (int depth = 0; depth <= 2; ++depth) {
    std::vector<fs::path> files = list_files(folder, depth, has_table_name);
    if (depth > 0) std::erase_if(files, [](const fs::path& file) { return file.extension() == ".txt"; });
    std::vector<fs::path> usual;
    std::ranges::copy_if(files, std::back_inserter(usual), has_label_name);
    const bool usual_is_readable =
        std::ranges::any_of(usual, [](const fs::path& file) { return is_csv(file) || is_json(file); });
    std::vector<Table> tables = read_tables(usual_is_readable ? usual : files, names, false);
    require_one_set(tables);
    if (!tables.empty()) return tables;
  }
  return {};
}

void add_table(const Table& table, const fs::path& root, const ColumnNames& names, PictureFolder& folder,
               Need need, std::vector<Photo>& photos) {
  const LabelColumns columns(table, names);
  const fs::path table_folder = table.path.has_parent_path() ? table.path.parent_path() : ".";
  const fs::path table_id = tidy_path(table.path).lexically_relative(tidy_path(root));
  std::vector<fs::path> in_order;
  if (!columns.names_files() && !table.holds_images) {
    in_order = folder.pictures(table_folder);
    if (in_order.size() != table.rows.size()) {
      throw InputError(
          strf("{} has no file column, so its {} rows must match the pictures in order, but there are {} "
               "pictures. Add a file column, or name it with --columns file=NAME.",
               table.path.string(), table.rows.size(), in_order.size()));
    }
  }
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const Table::Row& row = table.rows[i];
    Photo& photo = photos.emplace_back(Photo{.record = {columns.file_of(row)}, .place = table.place(row)});
    Record& record = photo.record;
    try {
      record = columns.read(row);
      if (record.split.empty()) record.split = split_in_path(table_id);
      if (table.holds_images) {
        photo.image = {table.path.string(), static_cast<std::int64_t>(i)};
        if (record.id.empty()) record.id = strf("{}#{}", table_id.string(), row.line);
        continue;
      }
      if (!in_order.empty()) folder.confine(in_order[i]);
      const fs::path file =
          in_order.empty() ? folder.find(record.id, table_folder, record.split) : in_order[i];
      photo.image = {file.string()};
      record.id = folder.id_of(file);
    } catch (const BadRow& error) {
      // Scoring needs no pictures, so a label whose picture is not here stands under its written name.
      const bool label_is_enough =
          need == Need::answers && !record.label.truth.is_unparsed() && !record.id.empty();
      if (!label_is_enough) photo.fault = error.what();
      if (label_is_enough) record.id = (table_id.parent_path() / record.id).lexically_normal().string();
    }
    if (record.split.empty()) record.split = split_in_path(record.id);
  }
}

std::vector<Photo> photos_by_name(const fs::path& root, PictureFolder& folder, const std::string& pattern) {
  const NameReader read_name = name_reader(pattern);
  std::vector<Photo> photos;
  for (const fs::path& file : folder.pictures(root)) {
    const std::string id = folder.id_of(file);
    Photo& photo = photos.emplace_back(Photo{{id, split_in_path(id)}, {file.string()}, (root / id).string()});
    try {
      folder.confine(file);
      photo.record.label.truth = read_name(id);
    } catch (const BadRow& error) {
      photo.fault = error.what();
    }
  }
  return photos;
}

}  // namespace

Listing list_photos(const fs::path& path, const fs::path& boundary, const DataRequest& request) {
  const bool is_folder = fs::is_directory(path);
  if (!is_folder && !has_table_name(path)) {
    throw InputError(
        strf("{} is not a label file. Give a folder, or a CSV, TSV, JSON, JSON Lines or Parquet file.",
             path.string()));
  }
  fs::path root = is_folder ? path : path.parent_path();
  if (root.empty()) root = ".";
  PictureFolder folder(root, request.images, boundary);
  const ColumnNames names(request.columns);
  std::vector<Table> tables;
  if (request.name_pattern.empty())
    tables = is_folder ? find_tables(root, names) : read_tables({path}, names, true);
  if (tables.empty()) return {"times in names", photos_by_name(root, folder, request.name_pattern)};

  Listing listing{tables.size() == 1 ? tables[0].path.filename().string()
                                     : strf("{} label files", tables.size())};
  for (const Table& table : tables) add_table(table, root, names, folder, request.need, listing.photos);
  return listing;
}

}  // namespace clocksmith
