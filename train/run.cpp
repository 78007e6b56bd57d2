#include "train/run.hpp"

#include <torch/version.h>

#include "analysis/metrics.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "datasets/subset.hpp"
#include "train/predict.hpp"
#include "train/schedules.hpp"

namespace clocksmith {
namespace {

// Raise this with any change that makes the same settings give other weights.
constexpr int training_logic = 1;

constexpr std::string_view own_reference_name = "reference.safetensors";

// One trainer at a time may use a folder. The lock ends with its process.
File lock_folder(const fs::path& folder) {
  File marker = File::create(folder / marker_name);
  if (!marker.try_lock()) {
    throw InputError(
        strf("another process is training in {}. Wait for it, or choose another folder.", folder.string()));
  }
  return marker;
}

// A run that failed before its first checkpoint left nothing worth keeping, so its folder takes new settings.
void release_if_barren(const fs::path& folder, const Json& identity) {
  const auto bound = folder_settings(folder, model_kind);
  if (!bound || differences(*bound, identity).empty()) return;
  if (fs::exists(folder / checkpoint_name) || fs::exists(folder / "model.safetensors")) return;
  const File lock = lock_folder(folder);
  fs::remove(folder / own_reference_name);
  rebind_folder(folder, model_kind, identity);
}

Reference load_or_score(const fs::path& file, const std::function<Reference()>& score) {
  if (fs::exists(file)) {
    const TensorFile saved = load_tensors(file);
    return {saved.tensors.at("answers"), saved.tensors.at("log_probs")};
  }
  Reference reference = score();
  save_tensors(file, {{{"answers", reference.answers}, {"log_probs", reference.log_probs}}});
  return reference;
}

}  // namespace

Run::Run(const TrainSettings& settings, Splits data, const fs::path& parent)
    : settings_(with_defaults(settings, !parent.empty())), data_(std::move(data)) {
  if (parent.empty() && settings_.objective != Objective::sft) {
    throw InputError(strf("the objective is {}, which starts from an SFT model. Give one with --init DIR.",
                          objective_names[static_cast<std::size_t>(settings_.objective)]));
  }
  // Building a reader also checks the name, with or without a parent.
  model_.reader = make_reader({{"name", settings_.model}}, settings_.seed);
  if (!parent.empty()) model_ = load_model(parent);
  model_.view = settings_.view.value_or(model_.view);
  settings_.view = model_.view;
  identity_ = to_json(settings_);
  identity_.update({{"reader", model_.reader->config()},
                    {"parent", model_.checksum},
                    {"images", data_.train->size()},
                    {"data", content_key(*data_.train)},
                    {"logic", training_logic}});
}

Json Run::reference_identity() const {
  Json part;
  for (const char* key : {"parent", "data", "logic", "seed", "view", "augment", "pairs", "drop_within"}) {
    part[key] = identity_.value(key, Json());
  }
  return part;
}

double Run::validate(const Compute& compute) const {
  const auto predictions = predict(*model_.reader, data_.validation, model_.view, compute);
  double right = 0;
  for (std::size_t i = 0; i < predictions.size(); ++i)
    right += judge(predictions[i].answer, data_.validation->label(i).truth).full_acc;
  return right / static_cast<double>(predictions.size());
}

Json Run::train(const Compute& compute, const Checkpoints& checkpoints, const fs::path& reference_file) {
  Reader& reader = *model_.reader;
  reader.to(compute.device);
  const View view{model_.view, reader.image_size()};
  const auto samples = static_cast<std::size_t>(settings_.samples);
  if (settings_.objective == Objective::sft) {
    ImageFeed feed(data_.train, view, compute, samples);
    return {
        {"last",
         fit(reader, feed, sft_schedule(data_.train, settings_), settings_, compute, checkpoints).back()}};
  }

  // Pairs use a random part of a large set. Feeding only that part lets it stay on the device.
  const auto pool_size = static_cast<std::size_t>(settings_.pairs);
  DatasetPtr images = data_.train;
  if (pool_size < images->size())
    images = sample(images, pool_size,
                    RandomStream(static_cast<std::uint64_t>(settings_.seed)).fork("pool images"));
  ImageFeed feed(images, view, compute, samples + pool_size);
  const Schedule pool = pair_pool(images, settings_);
  const Reference reference =
      load_or_score(reference_file, [&] { return score_pool(reader, feed, pool, settings_, compute); });
  const PairSchedule pairs = pair_schedule(pool, reference, settings_);
  Json counts{{"kept", pairs.pairs}, {"dropped", pairs.dropped}};
  if (settings_.objective == Objective::dpo) {
    const double own = static_cast<double>(pairs.own_errors) / static_cast<double>(pairs.pairs);
    counts["own_error_share"] = own;
    log_info(strf("{} pairs, {:.0f}% of them the model's own errors; {} dropped.", pairs.pairs, 100 * own,
                  pairs.dropped));
  }
  return {{"pairs", counts},
          {"last", fit(reader, feed, pairs.schedule, settings_, compute, checkpoints).back()}};
}

Json Run::execute(const Compute& compute, const Checkpoints& checkpoints, const fs::path& reference_file) {
  const fs::path& folder = checkpoints.folder;
  release_if_barren(folder, identity_);
  claim_folder(folder, model_kind, identity_);
  if (auto config = finished_config(folder)) return *config;
  const File lock = lock_folder(folder);
  model_.seen.add(*data_.train);
  model_.seen.add(*data_.validation);
  save_seen(folder, model_.seen);

  const Origin& origin = data_.train->origin();
  Json config{{"format", model_kind.format},
              {"settings", identity_},
              {"data",
               {{"name", origin.name},
                {"train", data_.train->size()},
                {"validation", data_.validation->size()},
                {"test", data_.test->size()},
                {"skipped", origin.skipped}}},
              {"versions", {{"clocksmith", version()}, {"libtorch", TORCH_VERSION}}},
              {"device", compute.device.str()},
              {"precision", compute.precision()}};
  const bool validates = data_.validation->size() > 0;
  const auto out_of_memory = [&] {
    return std::runtime_error(
        strf("out of memory with a batch of {}. Free the device and repeat the command, which resumes "
             "from the last checkpoint, or lower --batch.",
             settings_.batch));
  };
  try {
    if (validates && !model_.checksum.empty()) config["validation"]["before"] = validate(compute);
    const Stopwatch watch;
    config.update(
        train(compute, checkpoints, reference_file.empty() ? folder / own_reference_name : reference_file));
    config["seconds"] = watch.seconds();
    if (validates) config["validation"]["after"] = validate(compute);
  } catch (const std::bad_alloc&) {
    throw out_of_memory();
  } catch (const c10::Error& error) {
    // The CPU's allocator, oneDNN and CUDA's allocator each have their own words for it.
    const std::string reason = lower(error.what_without_backtrace());
    for (const char* words : {"out of memory", "allocate memory", "could not create a primitive"}) {
      if (reason.find(words) != std::string::npos) throw out_of_memory();
    }
    throw;
  }
  save_model(folder, *model_.reader, config);
  fs::remove(folder / checkpoint_name);
  fs::remove(folder / own_reference_name);
  return config;
}

}  // namespace clocksmith
