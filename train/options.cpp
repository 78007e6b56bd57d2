#include "train/options.hpp"

#include "core/text.hpp"
#include "inference/locator.hpp"
#include "train/objectives/objective.hpp"

namespace clocksmith {

Fields fields_of(ModelOptions& options) {
  Fields fields{
      text_field("model", options.name,
                 "tiny, small, oriented, plain, detector, or a pretrained model's folder or hf:OWNER/NAME"),
      view_field(options.view), detector_field(options.detector),
      flag_field("no_mirror", options.reader.no_mirror,
                 "use no mirror images; for data with flipped clocks")};
  append(fields, inference_fields(options.reader));
  append(fields, fine_tuning_fields(options.reader));
  return fields;
}

Fields fields_of(OptimisationOptions& options) {
  constexpr Range rates{0, 1e30};
  return {
      count_field("samples", options.samples, {1, 1e10},
                  "examples to train on, repeats included; the default depends on the objective"),
      count_field("batch", options.batch, {1, 8192}, "examples a step"),
      count_field("micro_batch", options.micro_batch, {1, 8192},
                  "the most examples in one pass, whose gradients add up to a step's; 4 for a VLM, or 16 "
                  "with small images"),
      number_field("rate", options.rate, rates,
                   "peak learning rate; the default depends on the reader and the objective"),
      number_field("vision_rate", options.vision_rate, rates,
                   "the same for a pretrained encoder or vision tower; 0 freezes its weights"),
      number_field("projector_rate", options.projector_rate, rates, "the same for a VLM's projector"),
      number_field("adam_beta2", options.adam_beta2, {0, 0.99999},
                   strf("AdamW's β₂; {} by default", usual_adam_beta2)),
      number_field("warmup", options.warmup, {0, 1}, "share of the steps over which the rate rises"),
      number_field("weight_decay", options.weight_decay, {0, 10}, "AdamW's decay, on matrices only"),
      number_field(
          "clip", options.clip, rates,
          "the largest norm of a step's gradient, or 0 for no limit; 1 for a ViT or VLM, and else 0"),
      number_field("augment", options.augment, {0, 2},
                   "strength of the training augmentation; 0 is none, as for any VLM"),
      count_field("checks", options.checks, {0, 1000},
                  "validate this often, and keep the best weights in place of the last"),
      count_field("validation_images", options.validation_images, {0, 1e9},
                  "the most images that a validation uses; for a VLM, in all half as many as the samples")};
}

Fields fields_of(PairOptions& options) {
  Fields fields = fields_of(options.rules);
  fields.push_back(count_field("pairs", options.images, {1, 1e7},
                               "images to build pairs from; as many as the samples by default"));
  return fields;
}

Fields loss_fields(LossOptions& options, bool on_pairs) {
  Fields fields;
  for (const Objective* objective : all_objectives()) {
    if (objective->uses_pairs() != on_pairs) continue;
    for (const LossSetting& setting : objective->settings()) {
      if (std::ranges::count(fields, setting.name, &Field::name) > 0) continue;
      fields.push_back(number_field(setting.name,
                                    options.try_emplace(setting.name, setting.usual).first->second,
                                    setting.allowed, setting.help));
    }
  }
  return fields;
}

Field objective_field(std::string name, std::string& value, std::optional<Role> role) {
  std::vector<std::string> names;
  for (const Objective* objective : all_objectives()) {
    if (!role || objective->role() == role) names.push_back(objective->name());
  }
  return {std::move(name), alternatives(names),
          [&value, names](const Json& given) { value = names[choice_index(given, names)]; },
          [&value] { return Json(value); }};
}

Fields fields_of(TrainOptions& options) {
  Fields fields = fields_of(options.model);
  fields.insert(
      fields.begin() + 1,
      {objective_field("objective", options.objective),
       seed_field("seed", options.seed, "keys the weights, the order, the augmentation and rendered data")});
  append(fields, fields_of(options.optimisation));
  append(fields, loss_fields(options.loss, false));
  append(fields, fields_of(options.pairs));
  append(fields, loss_fields(options.loss, true));
  return fields;
}

}  // namespace clocksmith
