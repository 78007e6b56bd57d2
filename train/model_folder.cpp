#include "train/model_folder.hpp"

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "train/settings.hpp"
#include "train/trainer.hpp"

namespace clocksmith {
namespace {

constexpr std::string_view weights_name = "model.safetensors";
constexpr std::string_view config_name = "config.json";
constexpr std::string_view seen_name = "seen.json";

}  // namespace

Model load_model(const fs::path& path) {
  const bool checkpoint = path.filename() == checkpoint_name;
  const fs::path folder = checkpoint ? fs::absolute(path).parent_path() : path;
  const auto settings = folder_settings(folder, model_kind);
  if (!settings) {
    throw InputError(strf("the model {} is not a folder that `clocksmith train` wrote. Check the path.",
                          quote(path.string())));
  }
  if (!checkpoint && !finished_config(folder)) {
    throw InputError(
        strf("the model {} is unfinished. Repeat its `train` command to resume it.", path.string()));
  }
  const fs::path weights = checkpoint ? path : folder / weights_name;
  TensorFile file = load_tensors(weights);
  std::erase_if(file.tensors, [](const auto& entry) { return entry.first.starts_with("adamw."); });
  try {
    Model model{make_reader(Json::parse(file.metadata.at("reader")), 0),
                static_cast<Framing>(choice_index(settings->at("view"), framing_names)),
                Seen(read_json(folder / seen_name)), Digest().add(MappedFile(weights).bytes()).text()};
    copy_tensors(file.tensors, model.reader->weights(), weights);
    return model;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(strf("the model {} has been altered ({}). Replace it with a whole copy.", path.string(),
                          error.what()));
  }
}

void save_seen(const fs::path& folder, const Seen& seen) {
  write_json(folder / seen_name, seen.to_json());
}

void save_model(const fs::path& folder, const Reader& reader, const Json& config) {
  save_tensors(folder / weights_name, {reader.weights(), {{"reader", json_text(reader.config())}}});
  write_json(folder / config_name, config);
}

std::optional<Json> finished_config(const fs::path& folder) {
  if (!fs::exists(folder / config_name)) return std::nullopt;
  return read_json(folder / config_name);
}

}  // namespace clocksmith
