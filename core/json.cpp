#include "core/json.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

void compare(const Json& there, const Json& here, const std::string& name, std::vector<std::string>& lines) {
  if (there.is_object() && here.is_object()) {
    Json all = there;
    all.update(here);
    for (const auto& item : all.items()) {
      compare(there.value(item.key(), Json()), here.value(item.key(), Json()),
              name.empty() ? item.key() : name + "." + item.key(), lines);
    }
  } else if (json_text(there) != json_text(here) && there != here) {
    lines.push_back(strf("{} is {} there, but {} here", name, json_text(there), json_text(here)));
  }
}

}  // namespace

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json read_json(const std::filesystem::path& path) {
  try {
    return Json::parse(read_file(path));
  } catch (const Json::exception& error) {
    throw InputError(strf("{} is not valid JSON ({}). Repair or replace it.", path.string(), error.what()));
  }
}

void write_json(const std::filesystem::path& path, const Json& value) {
  write_file(path, json_text(value, 2) + "\n");
}

std::vector<std::string> differences(const Json& there, const Json& here) {
  std::vector<std::string> lines;
  compare(there, here, "", lines);
  return lines;
}

}  // namespace clocksmith
