#include "experiments/study.hpp"

#include <algorithm>
#include <set>

#include "core/settings_file.hpp"
#include "core/text.hpp"
#include "datasets/generate.hpp"
#include "datasets/open.hpp"

namespace clocksmith {
namespace {

constexpr Range scale_range{1, most_images};

std::vector<StudyArm> all_arms() {
  std::vector<StudyArm> arms{{"sft", Objective::sft}, {"further-sft", Objective::further_sft}};
  for (std::size_t kind = 0; kind < negatives_names.size(); ++kind) {
    arms.push_back({"dpo:" + negatives_names[kind], Objective::dpo, static_cast<Negatives>(kind)});
  }
  return arms;
}

Field arms_field(std::vector<StudyArm>& arms) {
  const auto names = [](const std::vector<StudyArm>& list) {
    std::vector<std::string> found;
    found.reserve(list.size());
    for (const StudyArm& arm : list) found.push_back(arm.name);
    return found;
  };
  const auto set = [&arms, names](const Json& given) {
    const std::vector<StudyArm> known = all_arms();
    std::set<std::size_t> chosen;
    for (const Json& name : given.is_array() ? given : Json::array({given}))
      chosen.insert(choice_index(name, names(known)));
    if (chosen.empty()) throw BrokenRule("a list of one or more");
    // Without the control, a gain from DPO could be a gain from more training.
    if (known[*chosen.rbegin()].objective == Objective::dpo) chosen.insert(1);
    arms.clear();
    for (const std::size_t index : chosen) arms.push_back(known[index]);
  };
  return {"objectives", {}, set, [&arms, names] { return Json(names(arms)); }};
}

Fields data_fields(StudyData& data) {
  Fields fields{text_field("name", data.name), text_field("data", data.request.data)};
  append(fields, fields_of(data.request));
  return fields;
}

Fields study_fields(Study& study) {
  Fields fields{text_field("name", study.name), counts_field("seeds", study.seeds, {0, 1e15}),
                arms_field(study.arms)};
  append(fields, without(identity_fields(study.sft), {"objective", "seed"}));
  append(fields, optimisation_fields(study.sft), "sft.");
  append(fields, optimisation_fields(study.dpo), "dpo.");
  append(fields, without(preference_fields(study.dpo), {"negatives"}), "dpo.");
  for (std::size_t i = 0; i < study.sources.size(); ++i) {
    append(fields, without(data_fields(study.sources[i]), {"count"}), strf("source.{}.", i));
    fields.push_back(counts_field(strf("source.{}.scales", i), study.sources[i].scales, scale_range));
  }
  for (std::size_t i = 0; i < study.tests.size(); ++i)
    append(fields, data_fields(study.tests[i]), strf("test.{}.", i));
  return fields;
}

// Paths in a study file start from its folder.
void anchor_paths(DataRequest& request, const fs::path& folder) {
  if (is_render_request(request)) {
    const fs::path preset = folder / request.data.substr(7);
    if (fs::is_regular_file(preset)) request.data = "render:" + preset.string();
  } else if (!request.data.starts_with("hf:")) {
    request.data = (folder / request.data).string();
  }
  if (!request.images.empty()) request.images = (folder / request.images).string();
}

void check_data(std::vector<StudyData>& list, const std::string& table, const SettingsFile& file,
                const fs::path& folder, Problems& problems) {
  if (list.empty())
    problems.add(strf("{0}: there is no [[{1}]]. Add one, such as [[{1}]] data = \"render:synclock\".",
                      file.place(table), table));
  std::set<std::string> names;
  for (std::size_t i = 0; i < list.size(); ++i) {
    StudyData& data = list[i];
    const std::string place = file.place(strf("{}.{}", table, i));
    if (data.request.data.empty()) {
      problems.add(strf(R"({}: this [[{}]] has no data. Add data = "FOLDER" or data = "render:PRESET".)",
                        place, table));
      continue;
    }
    if (data.name.empty()) data.name = data.request.data;
    if (!names.insert(data.name).second)
      problems.add(strf("{}: the name {} is used twice. Change one.", place, quote(data.name)));
    anchor_paths(data.request, folder);
    const bool rendered = is_render_request(data.request);
    if (!rendered && !data.request.data.starts_with("hf:") && !fs::exists(data.request.data)) {
      problems.add(
          strf("{}: the data {} does not exist. Correct the path, which starts from the study's folder.",
               place, quote(data.request.data)));
    }
    if (table == "source" && rendered && data.scales.empty()) {
      problems.add(strf("{}: a rendered source needs scales. Add, for example, scales = [\"12k\"].", place));
    }
  }
}

void sort_unique(std::vector<std::int64_t>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

Study load_study(const fs::path& path) {
  const SettingsFile file(path);
  Study study{.name = path.stem().string(), .arms = {all_arms().front()}};
  study.sources.resize(file.table_count("source"));
  study.tests.resize(file.table_count("test"));
  std::vector<std::int64_t> shared_scales;
  Fields fields = study_fields(study);
  fields.push_back(counts_field("scales", shared_scales, scale_range));
  Problems problems;
  file.apply(fields, problems);

  sort_unique(study.seeds);
  study.sft = with_defaults(study.sft, false);
  study.dpo.objective = Objective::dpo;
  study.dpo = with_defaults(study.dpo, true);
  for (StudyData& source : study.sources) {
    if (source.scales.empty()) source.scales = shared_scales;
    sort_unique(source.scales);
    if (!source.scales.empty() && source.scales.back() > study.sft.samples) {
      problems.add(
          strf("{}: the scale {} is more than sft.samples, {}, so some of its images would never be seen. "
               "Raise sft.samples.",
               file.place(shared_scales.empty() ? "source" : "scales"), count_text(source.scales.back()),
               count_text(study.sft.samples)));
    }
  }
  check_data(study.sources, "source", file, path.parent_path(), problems);
  check_data(study.tests, "test", file, path.parent_path(), problems);
  problems.throw_if_any();
  return study;
}

TrainSettings cell_settings(const Study& study, const StudyArm& arm, std::int64_t seed) {
  TrainSettings settings = arm.objective == Objective::sft ? study.sft : study.dpo;
  settings.model = study.sft.model;
  settings.view = study.sft.view;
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

Json to_json(Study study) {
  return to_json(study_fields(study));
}

}  // namespace clocksmith
