#pragma once

#include "core/folder.hpp"
#include "core/records.hpp"
#include "datasets/dataset.hpp"

namespace clocksmith {

inline constexpr FolderKind export_kind{"export", 1};

/// Lists an export's records in order. It is written last, so it also marks the export as finished.
inline constexpr std::string_view manifest_name = "manifest.jsonl";

enum class ExportFormat : std::uint8_t { imagefolder, webdataset, trl, llamafactory, llava, control };

inline const std::vector<std::string> export_format_names{"imagefolder",  "webdataset", "trl",
                                                          "llamafactory", "llava",      "control"};

struct ExportSettings {
  ExportFormat format = ExportFormat::imagefolder;
  std::string split = "train";  // for images that have none of their own
  std::string prompt;           // empty for the default
  std::vector<Pair> pairs;      // if there are any, preference records are written, for these images only
  bool include_restricted = false;
};

struct Exported {
  std::size_t written = 0;
  std::size_t restricted = 0;  // left out because they may not be redistributed
};

Exported export_data(const DatasetPtr& data, const ExportSettings& settings, const fs::path& folder);

}  // namespace clocksmith
