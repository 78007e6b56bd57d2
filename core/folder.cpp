#include "core/folder.hpp"

#include <algorithm>

#include <dlfcn.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

std::string marker_text(FolderKind kind, const Json& settings) {
  return json_text({{"kind", kind.name}, {"format", kind.format}, {"settings", settings}}, 2) + "\n";
}

}  // namespace

void rebind_folder(const fs::path& folder, FolderKind kind, const Json& settings) {
  write_file(folder / marker_name, marker_text(kind, settings));
}

void claim_folder(const fs::path& folder, FolderKind kind, const Json& settings) {
  make_folder(folder);
  const fs::path marker = folder / marker_name;
  // Listing comes first: a racing writer publishes the marker before anything else.
  const bool used = std::ranges::any_of(fs::directory_iterator(folder), [](const fs::directory_entry& entry) {
    return !AtomicFile::is_draft(entry.path()) && entry.path().filename() != "lost+found";
  });
  if (!used) {
    AtomicFile file(marker);
    file.append(marker_text(kind, settings));
    file.publish_if_absent();
  }
  const auto existing = folder_settings(folder, kind);
  if (!existing) {
    throw InputError(strf("{} is not empty, and is not a clocksmith {}. Choose a new or empty folder.",
                          folder.string(), kind.name));
  }
  if (const auto changed = differences(*existing, settings); !changed.empty()) {
    throw InputError(strf("{} holds a {} with other settings: {}. Use the same settings, or another folder.",
                          folder.string(), kind.name, join(changed, "; ")));
  }
  remove_dead_drafts(folder);
}

std::optional<Json> folder_settings(const fs::path& folder, FolderKind kind) {
  if (!fs::is_directory(folder) || !fs::exists(folder / marker_name)) return std::nullopt;
  const Json marker = read_json(folder / marker_name);
  if (!marker.is_object() || marker.value("kind", Json()) != kind.name) return std::nullopt;
  const Json format = marker.value("format", Json());
  if (!format.is_number_integer() || format > kind.format) {
    throw InputError(strf("{} has format {}, but this clocksmith reads up to format {}. Upgrade clocksmith.",
                          folder.string(), json_text(format), kind.format));
  }
  return marker.value("settings", Json::object());
}

void require_space(const fs::path& folder, double bytes) {
  fs::path existing = fs::absolute(folder);
  while (!fs::exists(existing)) existing = existing.parent_path();
  const auto available = static_cast<double>(fs::space(existing).available);
  if (bytes > available) {
    throw InputError(strf("{} would need about {}, but its disk has {} free. Free some space, or write less.",
                          folder.string(), bytes_text(bytes), bytes_text(available)));
  }
}

fs::path resource(const fs::path& name) {
  static const fs::path share = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&version), &library);
    return fs::canonical(library.dli_fname).parent_path().parent_path() / "share" / "clocksmith";
  }();
  return share / name;
}

std::string_view version() {
  return CLOCKSMITH_VERSION;
}

}  // namespace clocksmith
