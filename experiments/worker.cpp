#include "experiments/worker.hpp"

#include <thread>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "datasets/open.hpp"
#include "datasets/remembered.hpp"
#include "datasets/subset.hpp"
#include "experiments/choice.hpp"
#include "experiments/status.hpp"
#include "inference/locator.hpp"
#include "inference/predict.hpp"
#include "models/catalogue.hpp"
#include "train/pairs.hpp"
#include "train/run.hpp"

namespace clocksmith {
namespace {

// A note is emptied for a share of a data set that is done, and removed for all else that is.
fs::path note_of(const Plan& plan, const Stage& stage) {
  return note_file(plan.folder, stage.name);
}

std::optional<File> lock_of(const Plan& plan, const Stage& stage) {
  File lock = File::create(plan.folder / "state" / (stage.name + ".lock"));
  return lock.try_lock() ? std::optional(std::move(lock)) : std::nullopt;
}

bool is_open(const Plan& plan, const Stage& stage) {
  return !fs::exists(note_of(plan, stage)) && !plan.is_done(stage);
}

void save_predictions(const fs::path& file, const SavedPredictions& saved) {
  std::vector<std::int64_t> codes;
  std::vector<std::int64_t> halves;
  std::vector<float> confidences;
  for (const auto& [answer, confidence] : saved.predictions) {
    codes.push_back(answer.code());
    halves.push_back(static_cast<std::int64_t>(answer.meridiem()));
    confidences.push_back(confidence);
  }
  save_tensors(file, {{{"answers", at::tensor(codes)},
                       {"halves", at::tensor(halves)},
                       {"confidences", at::tensor(confidences)}},
                      {{"view", json_text(saved.view)}}});
}

// A stage's hash names the model and the detector as they were when the study was planned.
void require_as_planned(bool same, std::string_view what) {
  if (!same)
    throw InputError(strf("{} has changed since the study was planned. Submit the study again.", what));
}

}  // namespace

SavedPredictions load_predictions(const fs::path& file) {
  const TensorFile tensors = map_tensors(file, "Remove it and repeat the command, which makes it again");
  const auto codes = tensors.tensors.at("answers").accessor<std::int64_t, 1>();
  const auto confidences = tensors.tensors.at("confidences").accessor<float, 1>();
  const at::Tensor said = tensors.tensors.contains("halves") ? tensors.tensors.at("halves")
                                                             : at::zeros({codes.size(0)}, at::kLong);
  const auto halves = said.accessor<std::int64_t, 1>();
  SavedPredictions saved{{}, parse_json(tensors.metadata.at("view"))};
  for (std::int64_t i = 0; i < codes.size(0); ++i)
    saved.predictions.push_back(
        {Answer::from_code(codes[i], static_cast<Meridiem>(halves[i])), confidences[i]});
  return saved;
}

void claim_study(const Plan& plan) {
  claim_folder(plan.folder, study_kind, Json::object());
  make_folder(plan.folder / "state");
}

void begin_study(const Plan& plan) {
  claim_study(plan);
  for (const Stage& stage : plan.stages) {
    if ((fs::exists(note_of(plan, stage)) || !plan.is_done(stage)) && lock_of(plan, stage))
      forget_attempt(plan.folder, stage.name);
  }
  save_stage_list(plan);
}

std::optional<std::string> failure_of(const Plan& plan, const Stage& stage) {
  const std::string note = fs::exists(note_of(plan, stage)) ? read_file(note_of(plan, stage)) : "";
  return note.empty() || plan.is_done(stage) ? std::nullopt : std::optional(note);
}

std::size_t open_stages(const Plan& plan) {
  return static_cast<std::size_t>(
      std::ranges::count_if(plan.stages, [&](const Stage& stage) { return is_open(plan, stage); }));
}

void Worker::work() {
  std::vector<bool> settled(plan_.stages.size());
  while (std::ranges::count(settled, false) > 0) {
    bool moved = false;
    for (std::size_t i = 0; i < settled.size(); ++i) {
      const Stage& stage = plan_.stages[i];
      if (settled[i] || !std::ranges::all_of(stage.needs, [&](std::size_t need) { return settled[need]; }))
        continue;
      if (!plan_.is_done(stage)) {
        const auto lock = lock_of(plan_, stage);
        if (!lock) continue;
        if (is_open(plan_, stage)) attempt(stage);
      }
      settled[i] = moved = true;
    }
    if (!moved) std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
}

bool Worker::attempt(const Stage& stage) {
  if (plan_.is_done(stage)) {
    note_done(plan_.folder, stage.name);
    return true;
  }
  const fs::path note = note_of(plan_, stage);
  log_info(strf("[{}/{}] {}", &stage - plan_.stages.data() + 1, plan_.stages.size(), stage.name));
  write_file(note, unfinished_note);
  Heartbeat heartbeat(plan_, stage);
  try {
    for (const std::size_t index : stage.needs) {
      const Stage& need = plan_.stages[index];
      if (plan_.is_made(need) || plan_.is_made(stage)) continue;
      const auto failure = failure_of(plan_, need);

      throw std::runtime_error(
          strf("it needs {}, which {}", need.name, failure ? "failed: " + *failure : "has not run."));
    }
    execute(stage);
  } catch (const std::exception& error) {
    if (InterruptScope::requested()) throw;
    const auto* torch_error = dynamic_cast<const c10::Error*>(&error);
    const std::string reason = torch_error != nullptr ? torch_error->what_without_backtrace() : error.what();
    log_error(strf("{}: {}", stage.name, reason));
    write_file(note, reason);
    return false;
  }
  heartbeat.finish();
  if (stage.kind == Stage::Kind::data) {
    write_file(note, "");
  } else {
    fs::remove(note);
  }
  return true;
}

Splits Worker::data_for(const Stage& stage, const TrainSettings& settings) {
  const auto& [source, scale, seed] = stage.portion;
  const std::string key = json_text({source->name, scale, seed, stage.view_key,
                                     source->mix.empty() ? 0 : settings.image_uses(), stage.reader});
  if (key == data_key_) return data_;
  data_key_.clear();
  data_ = {};
  std::vector<Splits> parts;
  for (const Portion& part : plan_.sets.parts_of(stage.portion)) {
    Splits splits = plan_.sets.splits_of(part);
    if (const auto stored = plan_.sets.stored_set(part))
      splits.train = first_of(open_whole({(plan_.folder / stored->folder).string()}), part.scale);
    parts.push_back(located(splits, settings.view, stage.options.model.detector, compute_));
  }
  Splits data = source->mix.empty()
                    ? parts.front()
                    : mixed_splits(parts, source->weights, static_cast<std::size_t>(settings.image_uses()));
  if (!stage.is_try && !settings.objective->uses_pairs()) return data;
  constexpr std::size_t most_bytes = 1U << 29U;
  data_ = {with_remembered_views(data.train, most_bytes), with_remembered_views(data.validation, most_bytes),
           data.test};
  data_key_ = key;
  return data_;
}

void Worker::execute(const Stage& stage) {
  const fs::path folder = plan_.folder_of(stage);
  if (stage.kind == Stage::Kind::data) {
    if (const auto stored = plan_.sets.stored_set(stage.portion))
      generate(stored->renderer, stored->count, folder, stage.job);
    return;
  }
  const ModelOptions& model = stage.options.model;
  if (model.view && uses_detector(*model.view))
    require_as_planned(stage.view_key.ends_with(detector_key(*model.view, model.detector)), "the detector");
  if (stage.kind == Stage::Kind::as_is) make_folder(folder);
  if (!plan_.is_made(stage)) make_model(stage);
  if (stage.tested) test(stage);
}

void Worker::make_model(const Stage& stage) {
  if (stage.kind == Stage::Kind::choice) {
    const Stage::Candidate& best = stage.candidates[tuning_of(plan_, stage).chosen];
    const fs::path made = plan_.folder / best.folder;
    if (!finished_run(made)) train(stage, best.options, made);
    adopt_model(made, plan_.folder_of(stage));
    return;
  }
  try {
    train(stage, stage.options, plan_.folder_of(stage));
  } catch (const Diverged& error) {
    if (!stage.is_try) throw;
    log_warning(strf("{} diverged, so its settings will not be chosen.", stage.name));
    write_file(plan_.folder_of(stage) / diverged_name, error.what());
  }
}

void Worker::train(const Stage& stage, const TrainOptions& options, const fs::path& folder) {
  const Stage* parent = stage.parent ? &plan_.stages[*stage.parent] : nullptr;
  Run run(options, parent != nullptr ? plan_.model_of(*parent) : fs::path(stage.init));
  if (parent == nullptr || parent->kind == Stage::Kind::as_is)
    require_as_planned(run.reader().config() == stage.reader && run.parent_checksum() == stage.checksum,
                       "the model");
  const Splits data = data_for(stage, run.settings());
  if (stage.kind == Stage::Kind::pairs) {
    make_folder(folder);
    run.score_reference(data, compute_, folder / reference_name);
  } else {
    run.execute(
        data, compute_, {folder},
        stage.reference ? plan_.folder_of(plan_.stages[*stage.reference]) / reference_name : fs::path());
  }
}

void Worker::test(const Stage& stage) {
  const ModelOptions& options = stage.options.model;
  const Model model = load_model(plan_.model_of(stage), options.reader);
  require_as_planned(stage.kind != Stage::Kind::as_is || model.checksum == stage.checksum, "the model");
  model.reader->configure(options.reader, false);
  const Framing view = options.view.value_or(model.view);
  const std::vector<TestSet>& tests = plan_.sets.tests();
  if (const std::string key = stage.view_key + json_text(model.reader->config()); key != feeds_key_) {
    feeds_key_.clear();
    feeds_.clear();
    for (const TestSet& test : tests) {
      const LocatedData shown = located(test.data, view, options.detector, compute_);
      feeds_.emplace_back(ImageFeed(shown.data, model.reader->processor(), view, compute_, SIZE_MAX), shown);
    }
    feeds_key_ = key;
  }
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const fs::path file = plan_.predictions_file(stage, tests[i]);
    if (fs::exists(file)) continue;
    auto& [feed, shown] = feeds_[i];
    std::vector<Prediction> predictions = predict(*model.reader, feed, compute_);
    shown.weigh(predictions);
    save_predictions(file, {predictions, shown.description()});
  }
  // A VLM's processor would keep its vision tower in memory.
  if (traits_of(stage.reader).generates_text) {
    feeds_key_.clear();
    feeds_.clear();
  }
}

}  // namespace clocksmith
