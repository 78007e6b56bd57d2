#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/files.hpp"

namespace clocksmith {

/// The files under `folder`, to `depth` levels down, in natural order. Hidden files, the litter of
/// archivers and office programs, and folders that clocksmith made are left out.
std::vector<fs::path> list_files(const fs::path& folder, int depth, bool (*wanted)(const fs::path&));

/// Finds the pictures that label files name, and keeps them inside the data's own folders.
class PictureFolder {
 public:
  /// `images` may be empty. Links may lead anywhere under `root`, `images` or `boundary`.
  PictureFolder(const fs::path& root, const fs::path& images, const fs::path& boundary);

  /// The file that `name` means in a table kept in `table_folder`. Throws BadRow.
  fs::path find(std::string name, const fs::path& table_folder, const std::string& split);

  /// The pictures under `images` if that was given, and else under `folder`.
  std::vector<fs::path> pictures(const fs::path& folder) const;

  /// Throws BadRow if links lead `file` outside.
  void confine(const fs::path& file);

  /// The path from the data's folder.
  std::string id_of(const fs::path& file) const;

 private:
  fs::path search(const fs::path& name, const std::string& split);

  fs::path root_, images_;
  std::vector<fs::path> allowed_;
  std::unordered_map<std::string, bool> folder_is_inside_;
  std::optional<std::unordered_multimap<std::string, fs::path>> by_name_;
};

/// An absolute path with no dots and no final slash.
fs::path tidy_path(const fs::path& path);

}  // namespace clocksmith
