// How a plan makes the stages of one cell, and the hashes that name them.

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "experiments/plan.hpp"
#include "experiments/tuning.hpp"
#include "inference/locator.hpp"
#include "models/catalogue.hpp"
#include "train/objectives/objective.hpp"
#include "train/pairs.hpp"
#include "train/run.hpp"

namespace clocksmith {
namespace {

constexpr std::size_t most_stages = 100'000;
const StudyArm sft_arm{"sft"};

std::string readable(std::vector<std::string> words, const Digest& key) {
  std::erase(words, "");
  std::ranges::transform(words, words.begin(), folder_word);
  return strf("{}-{}", join(words, "-"), key.text().substr(0, 12));
}

void add_settings(Stage& stage, Digest& key) {
  if (stage.settings) {
    key.add(json_text(stage.reader))
        .add(json_text(to_json(*stage.settings)))
        .add(stage.view_key)
        .add_value(training_logic);
  } else {
    key.add(json_text(to_json(fields_of(stage.options))));
  }
}

// A model that is tested as it is gets hashed with 0 for each number that is not given, but for those that
// stages of version 0.2 lack. Its base counts only by its checksum.
Json answering_options(ReaderOptions options) {
  Json json = to_json(without(inference_fields(options), {"base", "ignore_chat_template"}));
  for (const char* key : {"min_pixels", "max_pixels"}) {
    if (json.at(key).is_null()) json.erase(key);
  }
  std::ranges::replace(json, Json(), Json(0));
  return json;
}

const std::string& init_of(const Study& study, const StudyData& source) {
  const StudyData* first = &source;
  while (!first->after.empty()) first = &source_named(study, first->after);
  return first->init;
}

}  // namespace

// The folder that has that work already, if any has.
std::string Plan::folder_for(const std::string& name, const std::string& usual) {
  return folders_.try_emplace(key_in(name), usual).first->second;
}

std::size_t Plan::add(Stage stage) {
  // Only the hash counts, so cells with equal work share it, whatever they are or were called.
  const std::string key = stage.kind == Stage::Kind::data ? stage.name : key_in(stage.name);
  const auto [entry, added] = by_key_.try_emplace(key, stages.size());
  if (!added) {
    stages[entry->second].is_try |= stage.is_try;
    return entry->second;
  }
  if (stages.size() == most_stages)
    throw InputError(strf("the study has over {} stages. Split it, or tune fewer values.", most_stages));
  if (stage.kind != Stage::Kind::data) stage.folder = folder_for(stage.name, stage.folder);
  stages.push_back(std::move(stage));
  return entry->second;
}

Stage Plan::new_stage(TrainOptions options, bool continues, const std::string& init) {
  ModelOptions& model = options.model;
  const Json start = fact(strf("reader {} {}", json_text(to_json(fields_of(model))), init), [&]() -> Json {
    if (init.empty()) return {{"reader", describe_reader(model.name, model.reader)}};
    const Model given = load_model(init, model.reader);
    given.reader->configure(model.reader, true);
    return {{"reader", given.reader->config()}, {"view", given.view}, {"checksum", given.checksum}};
  });
  if (start.is_null()) return {.init = init, .options = options};
  ReaderTraits traits = traits_of(start.at("reader"));
  if (!traits.tells_time)
    throw InputError("a detector does not read the time, so a study cannot score it. Choose a reader.");
  traits.view = start.value("view", traits.view);
  const TrainSettings settings = with_defaults(options, traits, continues);
  model.view = settings.view;
  Stage stage{.init = init,
              .options = options,
              .settings = settings,
              .reader = start.at("reader"),
              .checksum = start.value("checksum", ""),
              .view_key = std::string(name_of(settings.view))};
  if (uses_detector(settings.view)) {
    const Json detector = fact(strf("detector {} {}", stage.view_key, model.detector),
                               [&] { return detector_key(settings.view, model.detector); });
    if (!detector.is_null()) stage.view_key += detector.get<std::string>();
  }
  return stage;
}

// `source` is empty for a zero-shot cell.
std::size_t Plan::add_as_is(const StudyData& source, const Variant& variant) {
  Stage stage =
      new_stage(cell_options(study, recipe_for(study, source, variant), sft_arm, 0), false, source.init);
  stage.kind = Stage::Kind::as_is;
  const ModelOptions& model = stage.options.model;
  if (stage.settings && source.init.empty()) {
    if (!stage.settings->reader.generates_text)
      throw InputError(
          strf("zero-shot needs a vision-language model, but the model is {}. Exclude that cell.",
               quote(model.name)));
    stage.checksum = fact("checksum " + model.name, [&] { return model_checksum(model.name, stage.reader); });
  }
  Digest key;
  key.add(precision_)
      .add(stage.view_key)
      .add(stage.settings ? "" : model_of(stage).string())
      .add(json_text(answering_options(model.reader)));
  if (stage.settings) key.add(stage.checksum);
  stage.name = readable({source.init.empty() ? "zero-shot" : source.name, variant.name()}, key);
  stage.folder = "runs/" + stage.name;
  return add(std::move(stage));
}

void Plan::add_data(const Portion& part, Stage& user) {
  const auto stored = sets.stored_set(part);
  for (std::size_t index = 0; stored && index < shards_; ++index) {
    user.needs.push_back(add({.kind = Stage::Kind::data,
                              .name = strf("data{}of{}-{}", index + 1, shards_, stored->folder.substr(5)),
                              .folder = stored->folder,
                              .portion = part,
                              .job = {index, shards_}}));
  }
}

// Configures one reader for each of the stage's ancestors and then for it, which refuses what its run would.
void Plan::check_continuation(const Stage& stage) {
  std::vector<ModelOptions> chain{stage.options.model};
  for (auto parent = stage.parent; parent; parent = stages[*parent].parent) {
    if (stages[*parent].kind != Stage::Kind::as_is)
      chain.insert(chain.begin(), stages[*parent].options.model);
  }
  std::string key = "continues " + stage.init;
  for (ModelOptions& model : chain) key += json_text(to_json(fields_of(model)));
  try {
    fact(key, [&] {
      const ModelOptions& first = chain.front();
      const auto reader = stage.init.empty() ? new_reader(first.name, first.reader, 0)
                                             : load_model(stage.init, first.reader).reader;
      for (const ModelOptions& model : chain) reader->configure(model.reader, true);
      return true;
    });
  } catch (const InputError& error) {
    throw InputError(strf("the source {} cannot continue from {}: {}", quote(stage.portion.source->name),
                          quote(stage.portion.source->after), error.what()));
  }
}

// Adds all that the stage needs, but not the stage.
Stage Plan::training_stage(const Portion& portion, const Variant& variant, const StudyArm& arm,
                           const Json& tried) {
  const StudyData& source = *portion.source;
  const std::vector<Portion> parts = sets.parts_of(portion);
  const Recipe recipe = recipe_for(study, source, variant, tried);
  TrainOptions options = cell_options(study, recipe, arm, portion.seed);
  const bool sft = arm.role == Role::supervised;
  std::optional<std::size_t> parent;
  if (!sft) {
    parent = add_model(portion, variant, sft_arm);
  } else if (!source.after.empty()) {
    const StudyData& before = source_named(study, source.after);
    parent = add_model({&before, source.after_scale.value_or(sets.scales_of(before).back()), portion.seed},
                       variant, sft_arm);
  }
  if (parent && init_of(study, source).empty() && stages[*parent].options.model.name != options.model.name) {
    throw InputError(
        strf("the source {} has the model {}, but continues from {}, which has {}. Give both the same model.",
             quote(source.name), quote(options.model.name), quote(source.after),
             quote(stages[*parent].options.model.name)));
  }
  // An epoch of a mixture is one pass over its first part.
  const double share = source.mix.empty() ? 1
                                          : source.weights[0] / std::accumulate(source.weights.begin(),
                                                                                source.weights.end(), 0.0);
  if (sft && recipe.epochs && portion.scale > 0)
    options.optimisation.samples =
        std::llround(std::ceil(*recipe.epochs * static_cast<double>(portion.scale) / share));

  Stage stage = new_stage(options, parent || !source.init.empty(), init_of(study, source));
  stage.portion = portion;
  stage.parent = parent;
  const double budget =
      stage.settings ? static_cast<double>(stage.settings->optimisation.samples) * share : INFINITY;
  if (sft && static_cast<double>(portion.scale) > budget + 0.5) {
    throw InputError(
        strf("the scale {} of {} is more than its budget of {} samples, so some of its images would never be "
             "seen. Raise sft.samples or epochs.",
             count_text(portion.scale), quote(source.name), count_text(std::llround(budget))));
  }
  Digest key;
  key.add(precision_)
      .add(parent ? key_in(stages[*parent].name) : stage.checksum)
      .add(json_text(source.weights));
  if (sft && parent && stage.settings && stage.settings->reader.generates_text) {
    check_continuation(stage);
    // The stage's reader is described as if it were new, where naming a usual mode changes nothing.
    for (const Part part : vlm_parts) {
      if (const auto mode = options.model.reader.modes[part]; mode && mode != Mode::frozen)
        key.add(name_of(part)).add_value(*mode);
    }
  }
  for (const Portion& part : parts) {
    key.add(sets.key_of(part).empty() ? part.source->name : sets.key_of(part));
    add_data(part, stage);
  }
  const std::vector<std::string> words{source.name, portion.scale > 0 ? count_text(portion.scale) : "",
                                       variant.name(), strf("seed{}", portion.seed)};
  const auto name = [&](const std::string& last) {
    std::vector<std::string> all = words;
    all.push_back(last);
    return readable(all, key);
  };
  if (parent) stage.needs.push_back(*parent);
  if (!sft) {
    Stage pairs = stage;
    pairs.kind = Stage::Kind::pairs;
    if (stage.settings) key.add(reference_settings(*stage.settings));
    pairs.name = name("pairs");
    pairs.folder = "pairs/" + pairs.name;
    stage.reference = stage.needs.emplace_back(add(std::move(pairs)));
  }
  add_settings(stage, key);
  stage.name = name(arm.name);
  stage.folder = "runs/" + stage.name;
  return stage;
}

std::vector<Json> Plan::tries_for(const Portion& portion, const Variant& variant, const StudyArm& arm) {
  const StudyData& source = *portion.source;
  if (study.tuned.empty() || (source.skip_sft && arm.role == Role::supervised)) return {Json::object()};
  const bool continues = arm.role != Role::supervised || !source.after.empty() || !source.init.empty();
  const Stage untuned = new_stage(cell_options(study, recipe_for(study, source, variant), arm, 0), continues,
                                  init_of(study, source));
  // What is never validated cannot be chosen among.
  if (!objective_named(untuned.options.objective).teaches_answers()) return {Json::object()};
  return tries_of(study, source, untuned.options, untuned.settings);
}

// The first few that the arm has. An SFT model that is only a parent has them all.
std::vector<std::int64_t> Plan::tuning_seeds(const Portion& portion, const Variant& variant,
                                             const StudyArm& arm) const {
  std::vector<std::int64_t> seeds = study.seeds;
  std::erase_if(seeds, [&](std::int64_t seed) {
    return excludes({portion.source, portion.scale, seed}, variant, arm);
  });
  if (seeds.empty()) seeds = study.seeds;
  seeds.resize(
      std::min(seeds.size(), static_cast<std::size_t>(study.tuning_seeds.value_or(std::ssize(seeds)))));
  return seeds;
}

const std::vector<std::size_t>& Plan::add_tries(const Portion& portion, const Variant& variant,
                                                const StudyArm& arm) {
  const auto [entry, added] =
      tries_.try_emplace({portion.source, portion.scale, portion.seed, &variant, arm.name});
  if (!added) return entry->second;
  for (const Json& tried : tries_for(portion, variant, arm)) {
    Stage stage = training_stage(portion, variant, arm, tried);
    stage.folder = "tries/" + stage.name;
    stage.is_try = true;
    entry->second.push_back(add(std::move(stage)));
  }
  return entry->second;
}

std::size_t Plan::add_choice(const Portion& portion, const Variant& variant, const StudyArm& arm,
                             const std::vector<Json>& tries) {
  Stage choice = training_stage(portion, variant, arm, tries.front());
  choice.kind = Stage::Kind::choice;
  Digest key;
  key.add("choice").add(key_in(choice.name));
  const std::vector<std::int64_t> seeds = tuning_seeds(portion, variant, arm);
  for (std::size_t i = 0; i < tries.size(); ++i) {
    const Stage own = training_stage(portion, variant, arm, tries[i]);
    Stage::Candidate& candidate =
        choice.candidates.emplace_back(tries[i], own.options, folder_for(own.name, "tries/" + own.name));
    for (const std::int64_t seed : seeds) {
      const std::size_t stage = add_tries({portion.source, portion.scale, seed}, variant, arm).at(i);
      candidate.tries.push_back(choice.needs.emplace_back(stage));
      key.add(key_in(stages[stage].name));
    }
  }
  choice.name = choice.name.substr(0, choice.name.rfind('-')) + readable({}, key);
  choice.folder = "runs/" + choice.name;
  return add(std::move(choice));
}

std::size_t Plan::add_model(const Portion& portion, const Variant& variant, const StudyArm& arm) {
  if (portion.source->skip_sft && arm.role == Role::supervised) return add_as_is(*portion.source, variant);
  const auto [entry, added] =
      models_.try_emplace({portion.source, portion.scale, portion.seed, &variant, arm.name});
  if (added) {
    const std::vector<Json> tries = tries_for(portion, variant, arm);
    entry->second = tries.size() == 1 ? add(training_stage(portion, variant, arm, tries[0]))
                                      : add_choice(portion, variant, arm, tries);
  }
  return entry->second;
}

}  // namespace clocksmith
