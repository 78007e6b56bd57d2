#pragma once

#include "core/error.hpp"
#include "core/fields.hpp"
#include "core/files.hpp"

namespace clocksmith {

/// A TOML file of settings. Keys are dotted paths, and the tables of an array are numbered: "source.0.data".
class SettingsFile {
 public:
  explicit SettingsFile(fs::path path);

  /// Adds or replaces a key, from text such as "sft.samples=12k" or "seeds=[0, 1]". A value that is not TOML
  /// is text.
  void override_with(const std::string& assignment);

  /// The value of a key, or null.
  const Json* find(const std::string& key) const;

  /// The keys under a table, without its name.
  std::vector<std::string> keys_of(const std::string& table) const;

  /// How many [[name]] tables there are.
  std::size_t table_count(const std::string& name) const;

  /// "file:line" of a key or table, or the file alone if it has none.
  std::string place(const std::string& key) const;

  /// Sets the fields. Every unknown key and bad value goes into `problems`.
  void apply(const Fields& fields, Problems& problems) const;

  struct Entry {
    std::string key;
    Json value;
    std::size_t line;  // 0 for an override
  };

 private:
  fs::path path_;
  std::vector<Entry> entries_;
};

}  // namespace clocksmith
