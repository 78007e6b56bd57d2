#include "experiments/study.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace clocksmith {

Fields fields_of(Recipe& recipe) {
  Fields fields = without(identity_fields(recipe.sft), {"objective", "seed"});
  fields.push_back(number_field("epochs", recipe.epochs, {0, 1e6}));
  append(fields, optimisation_fields(recipe.sft), "sft.");
  append(fields, optimisation_fields(recipe.dpo), "dpo.");
  append(fields, without(preference_fields(recipe.dpo), {"negatives"}), "dpo.");
  return fields;
}

std::vector<StudyArm> all_arms() {
  std::vector<StudyArm> arms{{std::string(zero_shot_name)}, {"sft"}, {"further-sft", Objective::further_sft}};
  for (std::size_t kind = 0; kind < negatives_names.size(); ++kind)
    arms.push_back({"dpo:" + negatives_names[kind], Objective::dpo, static_cast<Negatives>(kind)});
  return arms;
}

Recipe recipe_for(const Study& study, const StudyData& source, const Variant& variant) {
  Recipe recipe = study.recipe;
  const Fields fields = fields_of(recipe);
  for (const Assignments* assignments : {&variant.values, &source.own}) {
    for (const auto& [key, value] : *assignments)
      set_field(*std::ranges::find(fields, key, &Field::name), value, key);
  }
  return recipe;
}

TrainSettings cell_settings(const Study& study, const Recipe& recipe, const StudyArm& arm,
                            std::int64_t seed) {
  TrainSettings settings = arm.objective == Objective::sft ? recipe.sft : recipe.dpo;
  settings.model = recipe.sft.model;
  settings.reader = recipe.sft.reader;
  settings.view = recipe.sft.view;
  settings.detector = recipe.sft.detector;
  settings.seed = seed;
  settings.objective = arm.objective;
  if (arm.objective == Objective::sft) return settings;
  // Arms train on the images that all of them can use. Own errors alone are a subset by their nature.
  for (const StudyArm& other : study.arms) {
    if (other.objective == Objective::dpo && other.negatives != Negatives::own_error)
      settings.match.push_back(other.negatives);
  }
  settings.rules.kind = arm.objective == Objective::dpo ? arm.negatives : Negatives::random;
  return settings;
}

bool is_excluded(const Study& study, Json cell, const Variant& variant) {
  for (const auto& [key, value] : variant.values) cell[key] = value;
  // 12k is 12000.
  const auto plain = [](const Json& value) {
    const auto count = value.is_string() ? parse_count(value.get<std::string>()) : std::nullopt;
    return count ? Json(*count) : value;
  };
  return std::ranges::any_of(study.exclusions, [&](const Json& exclusion) {
    bool all = true;
    for (const auto& item : exclusion.items())
      all = all && std::ranges::any_of(item.value(), [&](const Json& value) {
              return plain(value) == plain(cell.at(item.key()));
            });
    return all;
  });
}

const StudyData& source_named(const Study& study, const std::string& name) {
  return *std::ranges::find(study.sources, name, &StudyData::name);
}

}  // namespace clocksmith
