#include "core/settings_file.hpp"

#include <algorithm>
#include <sstream>

#include <toml++/toml.h>

#include "core/text.hpp"

namespace clocksmith {
namespace {

Json as_json(const toml::node& node) {
  if (const auto* array = node.as_array()) {
    Json list = Json::array();
    for (const auto& item : *array) list.push_back(as_json(item));
    return list;
  }
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  std::ostringstream other;  // a date or a table, which no setting takes
  node.visit([&](const auto& value) { other << value; });
  return other.str();
}

void flatten(const toml::node& node, const std::string& key, std::vector<SettingsFile::Entry>& entries) {
  if (const auto* table = node.as_table()) {
    for (const auto& [name, child] : *table) {
      flatten(child, strf("{}{}{}", key, key.empty() ? "" : ".", name.str()), entries);
    }
  } else if (node.is_array_of_tables()) {
    std::size_t number = 0;
    for (const auto& child : *node.as_array()) flatten(child, strf("{}.{}", key, number++), entries);
  } else {
    entries.push_back({key, as_json(node), node.source().begin.line});
  }
}

// A key as its author thinks of it, without the numbers of [[tables]].
std::string shown(std::string key) {
  const auto dot = key.find('.');
  const auto next = key.find_first_not_of("0123456789", dot + 1);
  if (dot != std::string::npos && next != std::string::npos && key[next] == '.') key.erase(dot, next - dot);
  return key;
}

// The keys of the table that `key` is in or, if that table is unknown too, the names at the top.
std::vector<std::string> neighbours(const std::string& key, const std::vector<std::string>& known) {
  std::vector<std::string> found;
  for (const std::string& table : {key.substr(0, key.rfind('.') + 1), std::string()}) {
    for (const std::string& name : known) {
      const std::string head = name.substr(0, name.find('.', table.size()));
      if (name.starts_with(table) && std::ranges::count(found, head) == 0) found.push_back(head);
    }
    if (!found.empty()) break;
  }
  return found;
}

}  // namespace

SettingsFile::SettingsFile(fs::path path) : path_(std::move(path)) {
  try {
    flatten(toml::parse(read_file(path_, 1U << 20U)), "", entries_);
  } catch (const toml::parse_error& error) {
    throw InputError(strf("{}:{}: {}. Correct the line; the file must be TOML in UTF-8.", path_.string(),
                          error.source().begin.line, error.description()));
  }
  std::ranges::stable_sort(entries_, {}, &Entry::line);
}

void SettingsFile::override_with(const std::string& assignment) {
  const auto equals = assignment.find('=');
  if (equals == std::string::npos)
    throw InputError(strf("--set is {}, but must be like key=value. Correct it.", quote(assignment)));
  const std::string key(trim(assignment.substr(0, equals)));
  const std::string value(trim(assignment.substr(equals + 1)));
  std::erase_if(entries_,
                [&](const Entry& entry) { return entry.key == key || entry.key.starts_with(key + "."); });
  const std::size_t first = entries_.size();
  try {
    flatten(*toml::parse("value = " + value).get("value"), key, entries_);
  } catch (const toml::parse_error&) {
    entries_.push_back({key, value});
  }
  for (Entry& entry : std::span(entries_).subspan(first)) entry.line = 0;
}

const Json* SettingsFile::find(const std::string& key) const {
  const auto found = std::ranges::find(entries_, key, &Entry::key);
  return found == entries_.end() ? nullptr : &found->value;
}

std::vector<std::string> SettingsFile::keys_of(const std::string& table) const {
  std::vector<std::string> keys;
  for (const Entry& entry : entries_) {
    if (entry.key.starts_with(table + ".")) keys.push_back(entry.key.substr(table.size() + 1));
  }
  return keys;
}

std::size_t SettingsFile::table_count(const std::string& name) const {
  std::size_t count = 0;
  while (place(strf("{}.{}", name, count)) != path_.string()) ++count;
  return count;
}

std::string SettingsFile::place(const std::string& key) const {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.key == key || entry.key.starts_with(key + "."); });
  if (found == entries_.end()) return path_.string();
  return found->line == 0 ? "--set" : strf("{}:{}", path_.string(), found->line);
}

void SettingsFile::apply(const Fields& fields, Problems& problems) const {
  std::vector<std::string> known;
  known.reserve(fields.size());
  for (const Field& field : fields) known.push_back(shown(field.name));
  for (const Entry& entry : entries_) {
    const std::string key = shown(entry.key);
    const auto field = std::ranges::find(fields, entry.key, &Field::name);
    if (field == fields.end()) {
      std::string fix = suggestion(key, known);
      if (fix.empty() || std::ranges::count(known, key) > 0) {
        fix = strf(" Remove it, or use {}.", alternatives(neighbours(key, known)));
      }
      problems.add(strf("{}: unknown key {}.{}", place(entry.key), quote(key), fix));
      continue;
    }
    try {
      set_field(*field, entry.value, strf("{}: {}", place(entry.key), key));
    } catch (const InputError& error) {
      problems.add(error.what());
    }
  }
}

}  // namespace clocksmith
