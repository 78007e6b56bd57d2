#include "datasets/real/picture_folder.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/folder.hpp"
#include "core/text.hpp"
#include "datasets/image_format.hpp"
#include "datasets/real/label_text.hpp"
#include "datasets/real/names.hpp"

namespace clocksmith {
namespace {

bool is_within(const fs::path& path, const fs::path& folder) {
  const std::string_view whole = path.native();
  const std::string_view start = folder.native();
  return !start.empty() && whole.starts_with(start) &&
         (whole.size() == start.size() || start.ends_with('/') || whole[start.size()] == '/');
}

[[noreturn]] void refuse_outside(const std::string& name) {
  throw BadRow(
      strf("the file {} leads outside the data's folder. Move it inside, or name its folder with --images",
           quote(name)));
}

}  // namespace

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

PictureFolder::PictureFolder(const fs::path& root, const fs::path& images, const fs::path& boundary)
    : root_(tidy_path(root)), images_(images.empty() ? images : tidy_path(images)) {
  if (!images.empty() && !fs::is_directory(images)) {
    throw InputError(
        strf("--images is {}, but must be a folder that exists. Check the path.", quote(images.string())));
  }
  for (const fs::path& folder : {root, images, boundary}) {
    if (!folder.empty()) allowed_.push_back(fs::canonical(folder));
  }
}

std::vector<fs::path> PictureFolder::pictures(const fs::path& folder) const {
  return list_files(images_.empty() ? tidy_path(folder) : images_, 16, has_image_name);
}

void PictureFolder::confine(const fs::path& file) {
  const auto inside = [&](const fs::path& path) {
    const fs::path real = fs::weakly_canonical(path);
    return std::ranges::any_of(allowed_, [&](const fs::path& folder) { return is_within(real, folder); });
  };
  const auto [folder, added] = folder_is_inside_.try_emplace(file.parent_path().string());
  if (added) folder->second = inside(file.parent_path());
  if (!(fs::is_symlink(file) ? inside(file) : folder->second)) refuse_outside(id_of(file));
}

std::string PictureFolder::id_of(const fs::path& file) const {
  const fs::path& base = is_within(file, root_) || images_.empty() ? root_ : images_;
  return file.lexically_relative(base).string();
}

fs::path PictureFolder::find(std::string name, const fs::path& table_folder, const std::string& split) {
  if (name.empty()) throw BadRow("the file's name is empty. Fill it in");
  std::ranges::replace(name, '\\', '/');
  const fs::path beside = tidy_path(table_folder);
  const fs::path direct = (beside / name).lexically_normal();
  if (!is_within(direct, root_) && !is_within(direct, images_)) refuse_outside(name);
  fs::path file;
  for (const fs::path& base : {images_, beside, beside / "images", root_}) {
    std::error_code absent;
    const fs::path candidate = (base / name).lexically_normal();
    if (file.empty() && !base.empty() && fs::is_regular_file(candidate, absent)) file = candidate;
  }
  if (file.empty()) file = search(fs::path(name).lexically_normal(), split);
  confine(file);
  return file;
}

// People leave out folders and extensions, Windows lets them ignore case, and macOS splits accents from
// letters.
fs::path PictureFolder::search(const fs::path& name, const std::string& split) {
  if (!by_name_) {
    by_name_.emplace();
    for (const fs::path& file : pictures(root_)) {
      by_name_->emplace(fold_name(file.filename().string()), file);
      by_name_->emplace(fold_name(file.stem().string()), file);
    }
  }
  const std::string folders = name.has_parent_path() ? "/" + fold_name(name.parent_path().string()) : "";
  std::vector<fs::path> found;
  for (auto [it, end] = by_name_->equal_range(fold_name(name.filename().string())); it != end; ++it) {
    if (fold_name(it->second.parent_path().string()).ends_with(folders)) found.push_back(it->second);
  }
  const auto elsewhere = [&](const fs::path& file) { return split_in_path(id_of(file)) != split; };
  if (!std::ranges::all_of(found, elsewhere)) std::erase_if(found, elsewhere);
  if (found.empty()) {
    throw BadRow(strf("the file {} is missing. Correct its name, or give its folder with --images",
                      quote(name.string())));
  }
  if (found.size() > 1) {
    throw BadRow(strf("the name {} may be {} or {}. Write the whole path", quote(name.string()),
                      quote(id_of(found[0])), quote(id_of(found[1]))));
  }
  return found[0];
}

}  // namespace clocksmith
