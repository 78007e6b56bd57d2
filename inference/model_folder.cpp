#include "inference/model_folder.hpp"

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "models/catalogue.hpp"
#include "models/nn/hub_checkpoint.hpp"
#include "models/vlm/adapter.hpp"

namespace clocksmith {
namespace {

constexpr std::string_view weights_name = "model.safetensors";
constexpr std::string_view config_name = "config.json";

fs::path folder_of(const fs::path& model) {
  if (const std::string name = model.string(); is_shipped(name)) {
    if (name != shipped_reader && name != shipped_detector)
      throw InputError(strf("the model is {}, but only {} and {} ship. Check the name.", quote(name),
                            shipped_reader, shipped_detector));
    return resource("weights") / name.substr(name.find(':') + 1);
  }
  return model.filename() == checkpoint_name ? fs::absolute(model).parent_path() : model;
}

Model hub_model_as_it_is(const std::string& name, const ReaderOptions& options) {
  if (!HubCheckpoint::is_hub_name(name) && !fs::exists(fs::path(name) / config_name) &&
      !fs::exists(fs::path(name) / adapter_config_name)) {
    throw InputError(
        strf("the model {} is not a folder that `clocksmith train` wrote, nor a published VLM. Check the "
             "path, train it first, or use {}.",
             quote(name), shipped_reader));
  }
  Model model = new_model(name, options, 0);
  if (!traits_of(model.reader->config()).generates_text) {
    throw InputError(
        strf("the model {} cannot tell the time until it is trained. Give it to `train` as --model.",
             quote(name)));
  }
  model.checksum = model_checksum(name, model.reader->config());
  return model;
}

}  // namespace

bool is_own_model(const fs::path& path) {
  return folder_settings(folder_of(path), model_kind).has_value();
}

Model new_model(const std::string& name, const ReaderOptions& options, std::int64_t seed) {
  const auto reader = new_reader(name, options, seed);
  return {reader, traits_of(reader->config()).view};
}

std::string model_checksum(const std::string& name, const Json& config) {
  if (is_own_model(name)) return Digest().add(MappedFile(weights_file(folder_of(name))).bytes()).text();
  Digest checksum;
  checksum.add(config.at("checksum").get<std::string>());
  if (const fs::path adapter = HubCheckpoint(name).folder() / adapter_weights_name; fs::exists(adapter))
    checksum.add(MappedFile(adapter).bytes());
  return checksum.text();
}

fs::path weights_file(const fs::path& folder) {
  return folder / (fs::exists(folder / adapter_weights_name) ? adapter_weights_name : weights_name);
}

Model load_model(const fs::path& path, const ReaderOptions& options) {
  const bool checkpoint = path.filename() == checkpoint_name;
  const fs::path folder = folder_of(path);
  const auto settings = folder_settings(folder, model_kind);
  if (!settings) return hub_model_as_it_is(path.string(), options);
  if (!checkpoint && !fs::exists(folder / config_name)) {
    throw InputError(
        strf("the model {} is unfinished. Repeat its `train` command to resume it.", path.string()));
  }
  const fs::path weights = checkpoint ? path : weights_file(folder);
  TensorFile file = map_tensors(weights, checkpoint ? checkpoint_remedy : replace_it);
  std::erase_if(file.tensors, [](const auto& entry) {
    return entry.first.starts_with("adamw.") || entry.first.starts_with("best.");
  });
  try {
    Json config = parse_json(file.metadata.at("reader"));
    if (!options.base.empty()) config["moved_base"] = options.base;
    return {saved_reader(config, file.tensors, weights),
            static_cast<Framing>(choice_index(settings->at("view"), framing_names)), load_seen(folder),
            Digest().add(MappedFile(weights).bytes()).text(), *settings};
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(strf("the model {} has been altered ({}). Replace it with a whole copy.", path.string(),
                          error.what()));
  }
}

SeenImages seen_by(const fs::path& path) {
  return is_own_model(path) ? load_seen(folder_of(path)) : SeenImages();
}

void save_model(const fs::path& folder, const Reader& reader, const RunRecord& record) {
  const Json adapter = reader.adapter_config();
  if (!adapter.is_null()) write_json(folder / adapter_config_name, adapter);
  save_tensors(folder / (adapter.is_null() ? weights_name : adapter_weights_name),
               {reader.exported_weights(), {{"format", "pt"}, {"reader", json_text(reader.saved_config())}}});
  write_json(folder / config_name, record);
}

std::optional<RunRecord> finished_run(const fs::path& folder) {
  if (!fs::exists(folder / config_name)) return std::nullopt;
  try {
    return read_json(folder / config_name).get<RunRecord>();
  } catch (const Json::exception&) {
    throw InputError(strf("{} has been altered. Restore it.", (folder / config_name).string()));
  }
}

}  // namespace clocksmith
