#pragma once

#include "core/error.hpp"
#include "core/fields.hpp"
#include "core/files.hpp"

namespace clocksmith {

/// A TOML file of settings. Keys are dotted paths, and the tables of an array are numbered: "source.0.data".
class SettingsFile {
 public:
  explicit SettingsFile(fs::path path);

  /// How many [[name]] tables there are.
  std::size_t table_count(const std::string& name) const;

  /// "file:line" of a key or table, or the file alone if it has none.
  std::string place(const std::string& key) const;

  /// Sets the fields. Every unknown key and bad value goes into `problems`.
  void apply(const Fields& fields, Problems& problems) const;

  struct Entry {
    std::string key;
    Json value;
    std::size_t line;
  };

 private:
  fs::path path_;
  std::vector<Entry> entries_;
};

}  // namespace clocksmith
