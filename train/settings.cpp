#include "train/settings.hpp"

namespace clocksmith {

TrainSettings with_defaults(TrainSettings settings, bool has_parent) {
  struct Defaults {
    std::int64_t samples;
    double rate;
  };
  // docs/training.md says how these were chosen.
  Defaults defaults{150'000, 3e-3};
  if (has_parent) defaults = {20'000, 3e-4};
  if (settings.objective != Objective::sft) defaults = {12'800, 3e-6};
  if (settings.samples == 0) settings.samples = defaults.samples;
  if (settings.rate == 0) settings.rate = defaults.rate;
  if (settings.pairs == 0) settings.pairs = settings.samples;
  return settings;
}

Fields identity_fields(TrainSettings& settings) {
  return {
      text_field("model", settings.model, "the reader"),
      choice_field("objective", settings.objective, objective_names,
                   "sft, dpo, or further-sft, which is DPO's control"),
      seed_field("seed", settings.seed, "keys the weights, the order, the augmentation and rendered data"),
      view_field(settings.view)};
}

Fields optimisation_fields(TrainSettings& settings) {
  return {
      count_field("samples", settings.samples, {1, 1e10},
                  "examples to train on, repeats included; the default depends on the objective"),
      count_field("batch", settings.batch, {1, 8192}, "examples a step"),
      number_field("rate", settings.rate, {1e-12, 1e30},
                   "peak learning rate; the default depends on the objective"),
      number_field("warmup", settings.warmup, {0, 1}, "share of the steps over which the rate rises"),
      number_field("weight_decay", settings.weight_decay, {0, 10}, "AdamW's decay, on matrices only"),
      number_field("augment", settings.augment, {0, 2}, "strength of the training augmentation; 0 is none")};
}

Fields preference_fields(TrainSettings& settings) {
  Fields fields = fields_of(settings.rules);
  append(fields, {number_field("beta", settings.beta, {1e-6, 100}, "DPO's β"),
                  number_field("sft_weight", settings.sft_weight, {0, 100},
                               "weight of an SFT term added to the DPO loss"),
                  count_field("pairs", settings.pairs, {1, 1e7},
                              "images to build pairs from; as many as the samples by default")});
  return fields;
}

Json to_json(TrainSettings settings) {
  Fields fields = identity_fields(settings);
  append(fields, optimisation_fields(settings));
  if (settings.objective == Objective::sft) return to_json(fields);
  append(fields, preference_fields(settings));
  Json json = to_json(fields);
  json["match"] = Json::array();
  for (const Negatives kind : settings.match)
    json["match"].push_back(negatives_names[static_cast<std::size_t>(kind)]);
  return json;
}

}  // namespace clocksmith
