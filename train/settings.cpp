#include "train/settings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "models/vlm/hands_head.hpp"
#include "train/objectives/losses.hpp"

namespace clocksmith {
namespace {

void check_hands_head(const TrainSettings& settings) {
  if (!settings.objective->teaches_answers() && !settings.reader.generates_text)
    throw InputError(
        strf("the objective {} is for vision-language models. Choose sft.", settings.objective->name()));
  if (!settings.hands_head || settings.objective->uses_pairs()) return;
  const Optimisation& run = settings.optimisation;
  if (std::min(run.batch, run.micro_batch) < HandsHead::least_examples)
    throw InputError(
        strf("the hands head needs at least {} examples in a pass. Raise the batch or the micro-batch.",
             HandsHead::least_examples));
  const bool teaches = (settings.reader.has_vision_part && run.rates.vision > 0) ||
                       (settings.reader.has_projector_part && run.rates.projector > 0);
  if (!teaches)
    throw InputError(
        "the hands head teaches the vision tower and the projector, but both are frozen. Train one of them.");
}

}  // namespace

double Rates::of(Part part) const {
  constexpr double head = 1e-3;
  if (part == Part::head) return head;
  if (part == Part::main) return main;
  return part == Part::vision ? vision : projector;
}

bool Pairing::needs_own_answers() const {
  return rules.negatives.needs_own_answers() || std::ranges::any_of(match, &NegativeMix::needs_own_answers);
}

bool Pairing::needs_hardest() const {
  const auto hardest = [](const NegativeMix& mix) { return mix.has(Negatives::hardest); };
  return hardest(rules.negatives) || std::ranges::any_of(match, hardest);
}

std::int64_t TrainSettings::image_uses() const {
  return objective->uses_pairs() ? pairs.images : optimisation.samples;
}

// A VLM reads an image in about a third of the time that it trains on one.
std::int64_t TrainSettings::validation_images() const {
  if (!objective->teaches_answers() || !reader.tells_time) return 0;
  const std::int64_t scaled =
      std::max<std::int64_t>(2, optimisation.samples / 2 / std::max<std::int64_t>(1, optimisation.checks));
  return optimisation.validation_images.value_or(reader.generates_text ? scaled : INT64_MAX);
}

TrainSettings with_defaults(const TrainOptions& options, const ReaderTraits& reader, bool continues) {
  const Objective& objective = objective_named(options.objective);
  const TrainingDefaults& supervised = continues ? reader.continued_sft : reader.sft;
  const TrainingDefaults& usual = objective.uses_pairs() ? reader.preference : supervised;
  const OptimisationOptions& given = options.optimisation;
  const std::int64_t samples = given.samples.value_or(usual.samples);
  const double rate = given.rate.value_or(usual.rate);
  const std::optional<double> vision_rate = reader.has_vision_part ? given.vision_rate : std::nullopt;
  const std::optional<double> clip = given.clip ? given.clip : reader.clip;
  const ReaderOptions& model = options.model.reader;
  const auto unless_frozen = [&](Part part, double value) {
    return reader.generates_text && model.modes[part] == Mode::frozen ? 0 : value;
  };
  const bool hands_head = reader.generates_text && (model.hands_head || !objective.teaches_answers());
  const std::int64_t micro_batch = hands_head ? 16 : reader.micro_batch.value_or(given.batch);
  LossOptions loss = options.loss;
  for (const LossSetting& setting : objective.settings()) loss.try_emplace(setting.name, setting.usual);
  TrainSettings settings{
      .objective = &objective,
      .seed = options.seed,
      .view = options.model.view.value_or(reader.view),
      .reader = reader,
      .lora_dropout = options.model.reader.lora_dropout,
      .hands_head = hands_head,
      .optimisation = {.samples = samples,
                       .batch = given.batch,
                       .micro_batch = given.micro_batch.value_or(micro_batch),
                       // The parts keep their usual proportions to a rate that is given.
                       .rates = {unless_frozen(Part::main, rate),
                                 unless_frozen(Part::vision,
                                               vision_rate.value_or(rate * (usual.vision_rate / usual.rate))),
                                 unless_frozen(Part::projector,
                                               given.projector_rate.value_or(
                                                   rate * (usual.projector_rate / usual.rate)))},
                       .warmup = given.warmup,
                       .weight_decay = given.weight_decay,
                       .clip = clip > 0 ? clip : std::nullopt,
                       .augment = reader.generates_text ? 0 : given.augment,
                       .checks = objective.teaches_answers() ? given.checks : 0,
                       .validation_images = given.validation_images,
                       .adam_beta2 = given.adam_beta2.value_or(usual_adam_beta2)},
      .pairs = {options.pairs.rules, options.pairs.images.value_or(samples), options.pairs.match},
      .loss = loss};
  check_hands_head(settings);
  if (!reader.tells_time && (objective.uses_pairs() || given.checks > 0))
    throw InputError(
        "a detector does not read the time, so it has no pairs or checks. Train it with sft alone.");
  return settings;
}

std::map<std::string, std::string> idle_options(TrainOptions options, const TrainSettings& settings) {
  std::map<std::string, std::string> idle;
  const auto unless = [&](bool used, const std::vector<std::string>& names, const std::string& purpose) {
    if (used) return;
    for (const std::string& name : names) idle.try_emplace(name, purpose);
  };
  const ReaderTraits& reader = settings.reader;
  const bool on_pairs = settings.objective->uses_pairs();
  for (const Field& field : fields_of(options.pairs)) unless(on_pairs, {field.name}, "the objective dpo");
  const std::vector<LossSetting> own = settings.objective->settings();
  std::map<std::string, std::vector<std::string>> users;
  for (const Objective* other : all_objectives()) {
    for (const LossSetting& setting : other->settings()) users[setting.name].push_back(other->name());
  }
  for (const auto& [name, objectives] : users)
    unless(std::ranges::count(own, name, &LossSetting::name) > 0, {name},
           "the objective " + alternatives(objectives));
  for (const Field& field : fine_tuning_fields(options.model.reader))
    unless(reader.generates_text, {field.name}, "vision-language models");
  unless(reader.generates_text, {"projector_rate"}, "vision-language models");
  unless(!reader.generates_text || options.optimisation.augment == 0, {"augment"},
         "readers other than vision-language models");
  unless(reader.has_vision_part, {"vision_rate"}, "a pretrained encoder or vision tower that is trained");
  unless(reader.has_projector_part, {"projector_rate"}, "a projector that is trained");
  for (const Part part : {Part::vision, Part::projector})
    unless(options.model.reader.modes[part] != Mode::frozen, {strf("{}_rate", name_of(part))},
           "a part that is not frozen");
  unless(settings.objective->teaches_answers(), {"checks", "validation_images"},
         "objectives that teach answers");
  unless(!on_pairs || !settings.loss.contains(auxiliary_weight.name) ||
             settings.loss.at(auxiliary_weight.name) > 0,
         {"hands_head"}, "SFT, or a run with --aux-weight");
  unless(reader.has_adapter, {"lora_rank", "lora_alpha", "lora_dropout"}, "an adapter");
  unless(!on_pairs, {"lora_dropout"}, "SFT");
  unless(settings.pairs.needs_own_answers(), {"wrong_beyond"}, "negatives that use a model's own errors");
  unless(uses_detector(settings.view), {"detector"}, "--view auto or locate");
  return idle;
}

Json to_json(const TrainSettings& settings) {
  const Optimisation& optimisation = settings.optimisation;
  Json json{
      {"objective", settings.objective->name()}, {"seed", settings.seed}, {"view", name_of(settings.view)}};
  if (settings.reader.generates_text) json["lora_dropout"] = settings.lora_dropout;
  json.update({{"samples", optimisation.samples},
               {"batch", optimisation.batch},
               {"micro_batch", optimisation.micro_batch},
               {"rate", optimisation.rates.main},
               {"vision_rate", optimisation.rates.vision}});
  if (settings.reader.generates_text) json["projector_rate"] = optimisation.rates.projector;
  json.update({{"warmup", optimisation.warmup},
               {"weight_decay", optimisation.weight_decay},
               {"clip", optimisation.clip.value_or(0)},
               {"augment", optimisation.augment},
               {"checks", optimisation.checks}});
  if (optimisation.validation_images) json["validation_images"] = *optimisation.validation_images;
  if (optimisation.adam_beta2 != usual_adam_beta2) json["adam_beta2"] = optimisation.adam_beta2;
  if (settings.hands_head) json["hands_head"] = true;
  const bool on_pairs = settings.objective->uses_pairs();
  if (PairRules rules = settings.pairs.rules; on_pairs) json.update(to_json(fields_of(rules)));
  for (const LossSetting& setting : settings.objective->settings())
    json[setting.name] = settings.loss.at(setting.name);
  if (!on_pairs) return json;
  json.update({{"pairs", settings.pairs.images}, {"match", Json::array()}});
  for (const NegativeMix& other : settings.pairs.match) json["match"].push_back(other.name());
  return json;
}

}  // namespace clocksmith
