#include "train/run.hpp"

#include <torch/version.h>

#include "analysis/metrics/metrics.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "datasets/subset.hpp"
#include "inference/gpu.hpp"
#include "inference/predict.hpp"
#include "models/catalogue.hpp"
#include "train/estimate.hpp"
#include "train/pairs.hpp"

namespace clocksmith {
namespace {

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
void reset_if_no_checkpoint(const fs::path& folder, const Json& identity) {
  const auto bound = folder_settings(folder, model_kind);
  if (!bound || differences(*bound, identity).empty()) return;
  if (fs::exists(folder / checkpoint_name) || fs::exists(weights_file(folder))) return;
  const File lock = lock_folder(folder);
  fs::remove(folder / reference_name);
  rebind_folder(folder, model_kind, identity);
}

// Version 0.2 stored no weight for the auxiliary losses. The control had them in full, and DPO with its SFT
// term.
void migrate_auxiliary_weight(const fs::path& folder) {
  auto bound = folder_settings(folder, model_kind);
  if (!bound || !bound->contains("sft_weight") || bound->contains("aux_weight")) return;
  const bool control = bound->at("objective") == "further-sft";
  const Json weight = control ? Json(1.0) : bound->at("sft_weight");
  (*bound)["aux_weight"] = weight;
  if (control) {
    bound->erase("beta");
    bound->erase("sft_weight");
  }
  rebind_folder(folder, model_kind, *bound);
}

double accuracy_of(Reader& reader, ImageFeed& feed, const Compute& compute) {
  const auto predictions = predict(reader, feed, compute);
  double right = 0;
  for (std::size_t i = 0; i < predictions.size(); ++i)
    right += judge(predictions[i].answer, feed.data().label(i).truth).full_acc;
  return right / static_cast<double>(predictions.size());
}

// Up to about 25 points of samples and loss, for a report.
auto loss_curve(const std::vector<RunRecord::LogRow>& log) {
  std::vector<std::pair<std::int64_t, float>> points;
  for (std::size_t i = 0; i < log.size(); i += 1 + log.size() / 26)
    points.emplace_back(log[i].samples, log[i].loss());
  return points;
}

}  // namespace

Run::Run(const TrainOptions& options, const fs::path& parent) {
  if (parent.empty() && objective_named(options.objective).uses_pairs()) {
    throw InputError(strf("the objective is {}, which starts from an SFT model. Give one with --init DIR.",
                          options.objective));
  }
  ReaderOptions wanted = options.model.reader;
  wanted.hands_head |= !objective_named(options.objective).teaches_answers();
  model_ = parent.empty() ? new_model(options.model.name, wanted, options.seed) : load_model(parent, wanted);
  Reader& reader = *model_.reader;
  reader.configure(wanted, true);
  ReaderTraits traits = traits_of(reader.config());
  traits.view = model_.view;
  traits.has_vision_part = reader.trains(Part::vision);
  traits.has_projector_part = reader.trains(Part::projector);
  settings_ = with_defaults(options, traits, !parent.empty());
  freeze_parts();
}

void Run::freeze_parts() {
  for (const Part part : vlm_parts) {
    if (settings_.optimisation.rates.of(part) == 0) model_.reader->freeze(part);
  }
}

void Run::start(const DatasetPtr& data, const Compute& compute) {
  Reader& reader = *model_.reader;
  const RunEstimate estimate = estimate_memory(reader, data, settings_, compute);
  require_room(estimate.cost, compute);
  reader.start_training(settings_.seed);
  freeze_parts();
  const bool repeats = settings_.objective->uses_pairs() || settings_.optimisation.checks > 1 ||
                       static_cast<std::size_t>(settings_.optimisation.samples) > distinct_images(*data);
  const double spare = compute.device.is_cuda() ? HUGE_VAL : std::max(0.0, compute.memory - estimate.bytes());
  reader.cache_frozen_outputs(
      repeats ? static_cast<std::size_t>(std::min(spare, static_cast<double>(compute.cache_budget()))) : 0);
}

void Run::score_reference(const Splits& data, const Compute& compute, const fs::path& reference_file) {
  start(data.train, compute);
  make_reference({*model_.reader, data.train, settings_, compute, reference_file});
}

void Run::train(const RunInputs& inputs, const DatasetPtr& validation, const Checkpoints& checkpoints,
                RunRecord& record) {
  Reader& reader = inputs.reader;
  reader.place(inputs.compute.device, inputs.compute.bf16);
  ImageFeed held_out(validation, reader.processor(), settings_.view, inputs.compute, SIZE_MAX);
  Validator validate;
  if (validation->size() > 0) validate = [&] { return accuracy_of(reader, held_out, inputs.compute); };
  const auto before = validate && !model_.checksum.empty() ? std::optional(validate()) : std::nullopt;
  const Stopwatch watch;
  Prepared prepared = settings_.objective->prepare(inputs);
  interrupts_.emplace();
  const FitResult fitted =
      fit(reader, prepared.feed, prepared.schedule, settings_, inputs.compute, checkpoints, validate);
  record.pairs = prepared.pairs;
  record.last = fitted.log.back();
  record.seconds = watch.seconds() - fitted.validation_seconds;
  record.loss_curve = loss_curve(fitted.log);
  if (!fitted.accuracy) return;
  RunRecord::Validation& validated =
      record.validation.emplace(RunRecord::Validation{before, *fitted.accuracy, fitted.kept_step});
  if (fitted.kept_step) {
    validated.checks = fitted.checks;
  } else {
    validated.seconds = fitted.validation_seconds;
  }
}

DatasetPtr Run::mark_seen(const Splits& data) {
  SeenImages& seen = model_.seen;
  // A model from before version 0.3 lists its training and validation images together. This run's validation
  // images can be told apart if they are rendered validation clocks, or if the parent had this very data.
  if (!seen.tells_apart && data.validation->size() > 0) {
    const bool stream_apart = is_rendered(*data.validation) && data.validation->split(0) == "validation";
    if (stream_apart || model_.settings.value("data", "") == content_key(*data.train) ||
        model_.settings.value("validation", "") == content_key(*data.validation))
      seen.only_validated_on(*data.validation);
  }
  seen.trained.add(*data.train);
  DatasetPtr validation = seen.trained.others_in(data.validation);
  seen.validated.add(*validation);
  if (const std::size_t all = data.validation->size(); validation->size() < all)
    log_info(strf("Left out {} of {} validation images, which the model or its parent trains on.",
                  all - validation->size(), all));
  const auto most = static_cast<std::size_t>(settings_.validation_images());
  return most < validation->size() ? sample(validation, most, RandomStream(0).fork("validation"))
                                   : validation;
}

RunRecord Run::execute(const Splits& given, const Compute& compute, const Checkpoints& checkpoints,
                       const fs::path& reference_file) {
  Json identity = to_json(settings_);
  identity.update({{"reader", model_.reader->config()},
                   {"parent", model_.checksum},
                   {"images", distinct_images(*given.train)},
                   {"data", content_key(*given.train)},
                   {"logic", training_logic}});
  if (settings_.optimisation.checks > 0) identity["validation"] = content_key(*given.validation);
  const fs::path& folder = checkpoints.folder;

  migrate_auxiliary_weight(folder);
  reset_if_no_checkpoint(folder, identity);
  claim_folder(folder, model_kind, identity);
  if (auto finished = finished_run(folder)) return *finished;
  const File lock = lock_folder(folder);
  start(given.train, compute);
  const Splits data{given.train, mark_seen(given), given.test};
  if (settings_.optimisation.checks > 0 && data.validation->size() == 0)
    throw InputError(
        strf("the run is to be validated {} times, but {} leaves no image for that. Add images, or set "
             "checks to 0.",
             settings_.optimisation.checks, data.train->origin().name));
  if (settings_.optimisation.checks > 1 && settings_.validation_images() < 50)
    log_warning(
        strf("the best weights are chosen on only {} images. Raise --validation-images, or set checks to 0.",
             data.validation->size()));
  save_seen(folder, model_.seen);  // before training, so that checkpoints have it too

  const Origin& origin = data.train->origin();
  const auto size_of = [](const DatasetPtr& part) { return static_cast<std::int64_t>(part->size()); };
  const auto images = static_cast<std::int64_t>(distinct_images(*data.train));
  RunRecord record{
      .format = model_kind.format,
      .settings = identity,
      .data =
          RunRecord::Data{.name = origin.name,
                          .train = images,
                          .seen = std::min({images, settings_.optimisation.samples, settings_.image_uses()}),
                          .validation = size_of(data.validation),
                          .test = size_of(data.test),
                          .skipped = static_cast<std::int64_t>(origin.skipped)},
      .versions = {{"clocksmith", version()}, {"libtorch", TORCH_VERSION}},
      .device = compute.device.str(),
      .precision = compute.precision()};
  const auto out_of_memory = [&] {
    return std::runtime_error(
        strf("out of memory with a batch of {}. Free the device and repeat the command, which resumes "
             "from the last checkpoint, or lower --batch or --micro-batch.",
             settings_.optimisation.micro_batch));
  };
  try {
    train({*model_.reader, data.train, settings_, compute,
           reference_file.empty() ? folder / reference_name : reference_file},
          data.validation, checkpoints, record);
    if (compute.device.is_cuda()) record.peak_bytes = peak_gpu_bytes(compute.device);
  } catch (const std::bad_alloc&) {
    throw out_of_memory();
  } catch (const c10::Error& error) {
    // The CPU's allocator, oneDNN and CUDA's allocator each have their own words for it.
    const std::string reason = lower(error.what_without_backtrace());
    for (const char* words : {"out of memory", "allocate memory", "could not create a primitive"}) {
      if (reason.contains(words)) throw out_of_memory();
    }
    throw;
  }
  save_model(folder, *model_.reader, record);
  fs::remove(folder / checkpoint_name);
  fs::remove(folder / reference_name);
  interrupts_.reset();
  if (InterruptScope::requested())
    throw Interrupted(strf("interrupted, but {} is finished.", folder.string()));
  return record;
}

}  // namespace clocksmith
