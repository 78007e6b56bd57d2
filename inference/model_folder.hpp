#pragma once

#include "analysis/results/run_record.hpp"
#include "core/folder.hpp"
#include "datasets/splits/seen.hpp"
#include "models/reader.hpp"

namespace clocksmith {

inline constexpr FolderKind model_kind{"model", 1};

inline constexpr std::string_view checkpoint_name = "checkpoint.safetensors";

inline constexpr std::string_view checkpoint_remedy =
    "Remove it and repeat the command that began the run, which then trains from the start";

inline constexpr std::string_view shipped_reader = "shipped:reader";
inline constexpr std::string_view shipped_detector = "shipped:detector";

/// Whether that names a run's folder, its checkpoint or a shipped model, and not a published one.
bool is_own_model(const fs::path& path);

/// A trained reader, and what is known of its past.
struct Model {
  std::shared_ptr<Reader> reader;  // on the CPU
  Framing view = Framing::box;
  SeenImages seen;
  std::string checksum;            // of the weights
  Json settings = Json::object();  // of the run that trained it
};

/// An untrained reader, as new_reader makes it.
Model new_model(const std::string& name, const ReaderOptions& options, std::int64_t seed);

/// Where a run's folder has its weights, or will.
fs::path weights_file(const fs::path& folder);

/// Opens a finished run's folder, the checkpoint file of an unfinished one, a shipped model, or a published
/// VLM or adapter. The options say where a VLM's base is and whether its chat template counts; they are not
/// yet configured.
Model load_model(const fs::path& path, const ReaderOptions& options = {});

/// The images that load_model would say the model has seen.
SeenImages seen_by(const fs::path& path);

/// The checksum that load_model gives the model, where `config` describes it. No reader is built for this.
std::string model_checksum(const std::string& name, const Json& config);

/// Writes the weights and then config.json, which marks the run as finished.
void save_model(const fs::path& folder, const Reader& reader, const RunRecord& record);

/// The record of a finished run.
std::optional<RunRecord> finished_run(const fs::path& folder);

}  // namespace clocksmith
