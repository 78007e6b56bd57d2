#include "core/settings_file.hpp"

#include <algorithm>
#include <set>
#include <sstream>
#include <unordered_map>

#include <toml++/toml.h>

#include "core/text.hpp"

namespace clocksmith {
namespace {

constexpr std::size_t most_depth = 32;
constexpr std::size_t most_keys = 10'000;
constexpr std::size_t most_key_bytes = 256;

// `file` is empty for an override.
std::string place_of(const fs::path& file, std::size_t line) {
  return file.empty() || line == 0 ? "--set" : strf("{}:{}", file.string(), line);
}

// The position of the last character of the comment or string that starts at `at`.
std::size_t end_of_text(std::string_view toml, std::size_t at) {
  const char mark = toml[at];
  if (mark == '#') return std::min(toml.find('\n', at), toml.size()) - 1;
  const bool triple = toml.substr(at).starts_with(std::string(3, mark));
  const std::string quotes(triple ? 3 : 1, mark);
  at += quotes.size();
  while (at < toml.size() && !toml.substr(at).starts_with(quotes))
    at += mark == '"' && toml[at] == '\\' ? 2U : 1U;
  return triple ? std::min(toml.find_first_not_of(mark, at), toml.size()) - 1 : at;
}

// toml++ recurses once for each part of a key and searches a list for each table, so the limits come before
// it.
void check_limits(std::string_view toml, const fs::path& file) {
  std::size_t parts = 1;
  std::size_t depth = 0;
  std::size_t keys = 0;
  for (std::size_t at = 0; at < toml.size(); ++at) {
    const auto is_among = [c = toml[at]](std::string_view set) { return set.contains(c); };
    const auto refuse = [&](const std::string& rule) {
      throw InputError(strf(
          "{}: {}.",
          place_of(file, static_cast<std::size_t>(std::ranges::count(toml.substr(0, at), '\n')) + 1), rule));
    };
    if (is_among("#\"'")) at = end_of_text(toml, at);
    if (is_among("=,[]{}/\n")) parts = 1;
    if (is_among("]}") && depth > 0) --depth;
    if (is_among(".") && ++parts > most_depth)
      refuse(strf("a key may have at most {} parts. Shorten it", most_depth));
    if (is_among("[{") && ++depth > most_depth)
      refuse(strf("values may nest at most {} deep. Flatten them", most_depth));
    if (is_among("=[") && ++keys > most_keys)
      refuse(strf("there may be at most {} keys and lists. Remove some", most_keys));
  }
}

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

void flatten(const toml::node& node, const std::string& key, const fs::path& file,
             std::vector<SettingsFile::Entry>& entries) {
  const std::size_t line = file.empty() ? 0 : node.source().begin.line;
  if (key.size() > most_key_bytes) {
    throw InputError(strf("{}: the key {} has {} bytes, but may have at most {}. Shorten it.",
                          place_of(file, line), quote(key), key.size(), most_key_bytes));
  }
  if (const auto* table = node.as_table()) {
    for (const auto& [name, child] : *table) {
      flatten(child, strf("{}{}{}", key, key.empty() ? "" : ".", name.str()), file, entries);
    }
  } else if (node.is_array_of_tables()) {
    std::size_t number = 0;
    for (const auto& child : *node.as_array()) flatten(child, strf("{}.{}", key, number++), file, entries);
  } else {
    entries.push_back({key, as_json(node), line});
  }
}

bool is_at_or_under(std::string_view key, std::string_view table) {
  return key.starts_with(table) && (key.size() == table.size() || key[table.size()] == '.');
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

// The known keys that are `key` with one more table's name before its last part, as dpo.beta is for beta.
std::vector<std::string> completions(const std::string& key, const std::vector<std::string>& known) {
  const std::size_t last = key.rfind('.') + 1;
  const std::string ending = "." + key.substr(last);
  std::vector<std::string> found;
  for (const std::string& name : known) {
    if (name.starts_with(key.substr(0, last)) &&
        name.substr(std::min(name.size(), name.find('.', last))) == ending)
      found.push_back(name);
  }
  return found;
}

}  // namespace

SettingsFile::SettingsFile(fs::path path) : path_(std::move(path)) {
  const std::string text = read_file(path_, 1U << 20U);
  check_limits(text, path_);
  try {
    flatten(toml::parse(text), "", path_, entries_);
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
  check_limits(key, {});
  check_limits(value, {});
  std::erase_if(entries_, [&](const Entry& entry) { return is_at_or_under(entry.key, key); });
  try {
    flatten(*toml::parse("value = " + value).get("value"), key, {}, entries_);
  } catch (const toml::parse_error&) {
    flatten(toml::value(value), key, {}, entries_);
  }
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
  std::set<std::string> numbers;
  for (const std::string& key : keys_of(name)) numbers.insert(key.substr(0, key.find('.')));
  std::size_t count = 0;
  while (numbers.contains(std::to_string(count))) ++count;
  return count;
}

std::string SettingsFile::place(const std::string& key) const {
  const auto found =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return is_at_or_under(entry.key, key); });
  return found == entries_.end() ? path_.string() : place_of(path_, found->line);
}

void SettingsFile::apply(const Fields& fields, Problems& problems) const {
  std::unordered_map<std::string_view, const Field*> by_name;
  std::vector<std::string> known;
  for (const Field& field : fields) {
    by_name.emplace(field.name, &field);
    if (std::ranges::count(known, shown(field.name)) == 0) known.push_back(shown(field.name));
  }
  for (const Entry& entry : entries_) {
    const std::string key = shown(entry.key);
    const std::string where = place_of(path_, entry.line);
    const auto field = by_name.find(entry.key);
    if (field == by_name.end()) {
      const std::vector<std::string> longer = completions(key, known);
      std::string fix =
          longer.empty() ? suggestion(key, known) : strf(" Did you mean {}?", alternatives(longer));
      if (fix.empty() || std::ranges::count(known, key) > 0) {
        fix = strf(" Remove it, or use {}.", alternatives(neighbours(key, known)));
      }
      if (const auto inner = std::ranges::find_if(
              known, [&](const std::string& name) { return name.starts_with(key + "."); });
          inner != known.end())
        fix = strf(" It is a table, with keys such as {}.", *inner);
      problems.add(strf("{}: unknown key {}.{}", where, quote(key), fix));
      continue;
    }
    try {
      set_field(*field->second, entry.value, strf("{}: {}", where, key));
    } catch (const InputError& error) {
      problems.add(error.what());
    }
  }
}

}  // namespace clocksmith
