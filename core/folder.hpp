#pragma once

#include <optional>
#include <string_view>

#include "core/files.hpp"
#include "core/json.hpp"

namespace clocksmith {

/// Every folder that clocksmith makes has a marker of this name: {"kind", "format", "settings"}.
inline constexpr std::string_view marker_name = "clocksmith.json";

/// What a folder holds, and the newest version of its format.
struct FolderKind {
  std::string_view name;
  int format;
};

/// Makes `folder` ours, or confirms that it was made for the same kind and settings. Any other folder with
/// content is refused with the differences named. Of several processes that race, one wins.
void claim_folder(const fs::path& folder, FolderKind kind, const Json& settings);

/// Binds a folder that is ours to other settings.
void rebind_folder(const fs::path& folder, FolderKind kind, const Json& settings);

/// The settings of `folder` if it is of that kind. A format newer than this program's is an error.
std::optional<Json> folder_settings(const fs::path& folder, FolderKind kind);

/// Refuses a job that would write more than the disk under `folder` has free.
void require_space(const fs::path& folder, double bytes);

/// A file or folder that ships with clocksmith, such as "presets". It is found relative to the library.
fs::path resource(const fs::path& name);

std::string_view version();

}  // namespace clocksmith
