#include "core/paths.hpp"

#include <algorithm>
#include <fstream>

#include "core/error.hpp"
#include "core/folder.hpp"
#include "core/text.hpp"

namespace clocksmith {

bool is_within(const fs::path& path, const fs::path& folder) {
  const std::string_view whole = path.native();
  const std::string_view start = folder.native();
  return !start.empty() && whole.starts_with(start) &&
         (whole.size() == start.size() || start.ends_with('/') || whole[start.size()] == '/');
}

fs::path tidy_path(const fs::path& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::vector<fs::path> list_files(const fs::path& folder, int depth, bool (*wanted)(const fs::path&)) {
  std::vector<std::string> names;
  constexpr auto options =
      fs::directory_options::skip_permission_denied | fs::directory_options::follow_directory_symlink;
  for (fs::recursive_directory_iterator it(folder, options), end; it != end; ++it) {
    const std::string name = it->path().filename().string();
    const bool litter = name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX";
    std::error_code broken;
    if (!it->is_directory(broken)) {
      if (!litter && wanted(it->path())) names.push_back(it->path().string());
    } else if (litter || it.depth() >= depth || fs::exists(it->path() / marker_name, broken) ||
               (it->is_symlink() &&
                is_within(fs::canonical(it->path().parent_path()), fs::canonical(it->path())))) {
      it.disable_recursion_pending();
    }
  }
  std::ranges::sort(names, natural_less);
  return {names.begin(), names.end()};
}

void check_output(std::string_view flag, const fs::path& path, std::span<const std::string> inputs,
                  std::string_view own_mark) {
  if (!fs::is_regular_file(path) || fs::is_empty(path)) return;
  std::string first_line;
  std::getline(std::ifstream(path), first_line);
  const bool saved_before = first_line.contains(own_mark);
  for (const std::string& input : inputs) {
    if (!fs::exists(input)) continue;
    // A label file's pictures are beside it or below it.
    const fs::path folder = fs::is_directory(input) ? fs::path(input) : fs::absolute(input).parent_path();
    const bool inside = *fs::relative(path, folder).begin() != "..";
    if (fs::equivalent(path, input) || (inside && !saved_before)) {
      throw InputError(strf("{} is {}, but must not replace {}the input {}. Give another name.", flag,
                            quote(path.string()),
                            fs::equivalent(path, input) ? "" : "a file that may belong to ", input));
    }
  }
}

}  // namespace clocksmith
