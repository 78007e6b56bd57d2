#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace clocksmith {

using Json = nlohmann::ordered_json;

/// JSON text, on one line unless `indent` is given. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& value, int indent = -1);

Json read_json(const std::filesystem::path& path);
void write_json(const std::filesystem::path& path, const Json& value);

/// One line for each value that differs, such as "seed is 0 there, but 1 here".
std::vector<std::string> differences(const Json& there, const Json& here);

}  // namespace clocksmith
