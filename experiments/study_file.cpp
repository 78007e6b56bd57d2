#include "experiments/study_file.hpp"

#include <algorithm>
#include <set>

#include "analysis/results/facets.hpp"
#include "core/folder.hpp"
#include "core/log.hpp"
#include "core/settings_file.hpp"
#include "core/text.hpp"
#include "datasets/open.hpp"
#include "experiments/study_fields.hpp"
#include "experiments/tuning.hpp"
#include "models/catalogue.hpp"

namespace clocksmith {
namespace {

constexpr std::size_t most_variants = 1000;

bool names_a_model(const std::string& key) {
  return key == "model" || key == "detector" || key == "base";
}

struct Override {
  Assignments when, settings;
};

class StudyReader {
 public:
  StudyReader(const fs::path& path, std::span<const std::string> overrides)
      : file_(path), folder_(path.parent_path()) {
    for (const std::string& assignment : overrides) file_.override_with(assignment);
    study_ = {.name = path.stem().string(), .arms = {{"sft"}}};
  }

  Study read() {
    apply_file();
    anchor(real_, "real");
    anchor_models();
    cross_variants();
    for (std::size_t i = 0; i < overrides_.size(); ++i) add_override(overrides_[i], strf("override.{}", i));
    check_replaced();
    std::ranges::sort(study_.seeds);
    study_.seeds.erase(std::ranges::unique(study_.seeds).begin(), study_.seeds.end());
    const auto uses_real = [](const StudyData& data) { return data.request.data == "$real"; };
    if (file_.place("real") == "--set" && std::ranges::none_of(study_.sources, uses_real) &&
        std::ranges::none_of(study_.tests, uses_real))
      problems_.add(
          "--set: real has no effect, since the study has no data = \"$real\". For the demo, use `demo "
          "--real DATA`.");
    check_list(study_.sources, "source");
    check_list(study_.tests, "test");
    check_answers();
    check_tuning();
    for (std::size_t i = 0; i < exclusions_.size(); ++i)
      study_.exclusions.push_back(selector(exclusions_[i], strf("exclude.{}", i), true));
    for (std::size_t i = 0; i < compared_.size(); ++i) add_comparison(compared_[i], strf("compare.{}", i));
    for (auto* list : {&study_.sources, &study_.tests})
      std::erase_if(*list, [&](const StudyData& data) {
        return absent_.contains((list == &study_.tests ? "test " : "source ") + data.name);
      });
    std::erase_if(study_.answers,
                  [&](const SavedAnswers& saved) { return absent_.contains("test " + saved.test); });
    if (study_.tests.empty())
      problems_.add(strf("{}: there is no [[test]]. Add one, such as [[test]] data = \"render:wild\".",
                         file_.place("test")));
    if (study_.sources.empty() && study_.arms.back().role != Role::zero_shot &&
        (study_.answers.empty() || file_.find("objectives") != nullptr))
      problems_.add(strf("{}: there is no [[source]]. Add one, such as [[source]] data = \"render:wild\".",
                         file_.place("source")));
    problems_.throw_if_any();
    return study_;
  }

 private:
  void apply_file() {
    study_.sources.resize(file_.table_count("source"));
    study_.tests.resize(file_.table_count("test"));
    study_.answers.resize(file_.table_count("answers"));
    compared_.resize(file_.table_count("compare"));
    overrides_.resize(file_.table_count("override"));
    exclusions_.resize(file_.table_count("exclude"));
    std::vector<Assignments> published(file_.table_count("published"));
    Recipe scratch;
    std::string text;
    double number = 0;
    Fields fields = study_fields(study_);
    SlurmSettings& slurm = study_.slurm;
    append(
        fields,
        {counts_field("scales", scales_, scale_range), text_field("real", real_),
         count_field("slurm.concurrency", slurm.concurrency, {1, 1e5}),
         count_field("slurm.cpus", slurm.cpus, {1, 4096}), count_field("slurm.gpus", slurm.gpus, {0, 1}),
         count_field("slurm.shards", slurm.shards, {1, 1000}), texts_field("slurm.options", slurm.options)});
    append(fields, noting(fields_of(scratch), varied_, true), "vary.");
    for (std::size_t i = 0; i < study_.sources.size(); ++i)
      append(fields, noting(fields_of(scratch), study_.sources[i].own, false), strf("source.{}.", i));
    append(fields, noting(fields_of(scratch), study_.tuned, true), "tune.");
    for (std::size_t i = 0; i < exclusions_.size(); ++i)
      append(fields, selector_fields(scratch, exclusions_[i], true), strf("exclude.{}.", i));
    for (std::size_t i = 0; i < overrides_.size(); ++i) {
      append(fields, noting(fields_of(scratch), overrides_[i].when, true), strf("override.{}.when.", i));
      append(fields, noting(fields_of(scratch), overrides_[i].settings, false), strf("override.{}.", i));
    }
    for (std::size_t i = 0; i < compared_.size(); ++i) {
      append(fields, selector_fields(scratch, compared_[i][0], false), strf("compare.{}.a.", i));
      append(fields, selector_fields(scratch, compared_[i][1], false), strf("compare.{}.b.", i));
    }
    for (std::size_t i = 0; i < published.size(); ++i) {
      append(fields,
             noting({text_field("source", text), text_field("objective", text), text_field("settings", text),
                     text_field("test", text), number_field("full", number, {0, 100}),
                     number_field("full_swap", number, {0, 100})},
                    published[i], false),
             strf("published.{}.", i));
    }
    Assignments provenance;
    for (const std::string& key : file_.keys_of("provenance"))
      append(fields, noting({text_field(key, text)}, provenance, false), "provenance.");
    file_.apply(fields, problems_);
    note_given(fields_of(scratch));
    for (const Assignments& entry : published) study_.notes["published"].push_back(object_of(entry));
    if (!provenance.empty()) study_.notes["provenance"] = object_of(provenance);
  }

  void note_given(const Fields& recipe) {
    std::vector<std::string> tables{"", "vary.", "tune."};
    for (std::size_t i = 0; i < study_.sources.size(); ++i) tables.push_back(strf("source.{}.", i));
    for (std::size_t i = 0; i < overrides_.size(); ++i) tables.push_back(strf("override.{}.", i));
    for (const std::string& table : tables) {
      for (const Field& field : recipe) {
        if (file_.find(table + field.name) == nullptr) continue;
        const std::string place = file_.place(table + field.name);
        study_.given.push_back({field.name, place, table == "vary." || table == "tune." || place == "--set"});
      }
    }
  }

  static Json object_of(const Assignments& assignments) {
    Json object = Json::object();
    for (const auto& [key, value] : assignments) object[key] = value;
    return object;
  }

  // Paths in the file start from its folder, and those of --set from the working folder.
  fs::path start_of(const std::string& key) const {
    return file_.place(key) == "--set" ? fs::path() : folder_;
  }

  void anchor(std::string& path, const std::string& key) const {
    if (!path.empty() && !path.starts_with("hf:") && !is_shipped(path))
      path = (start_of(key) / path).string();
  }

  void anchor_if_present(std::string& name, const std::string& key) const {
    if (!name.empty() && fs::exists(start_of(key) / name)) anchor(name, key);
  }

  void anchor_models() {
    anchor_if_present(study_.recipe.model.name, "model");
    anchor_if_present(study_.recipe.model.detector, "detector");
    anchor_if_present(study_.recipe.model.reader.base, "base");
  }

  void cross_variants() {
    study_.variants.resize(1);
    for (const auto& [key, values] : varied_) {
      if (study_.variants.size() * values.size() > most_variants) {
        problems_.add(strf("{}: the varied settings make more than {} combinations. Vary fewer.",
                           file_.place("vary." + key), most_variants));
        return;
      }
      for (const Variant& before : std::exchange(study_.variants, {})) {
        for (Json value : values) {
          Variant variant = before;
          variant.typed[key] = value;
          if (names_a_model(key)) anchor_if_present(value.get_ref<std::string&>(), "vary." + key);
          variant.values.emplace_back(key, value);
          if (std::ranges::count(study_.variants, variant.typed, &Variant::typed) == 0)
            study_.variants.push_back(std::move(variant));
        }
      }
    }
  }

  void add_override(const Override& given, const std::string& table) {
    if (given.when.empty())
      problems_.add(
          strf(R"({}: an [[override]] needs a key of [vary] to select by, as in when.model = "tiny".)",
               file_.place(table)));
    const Json when = selector(given.when, table + ".when", false);
    for (const auto& [key, value] : given.settings) {
      if (names_a_model(key) || std::ranges::count(varied_, key, &Assignments::value_type::first) > 0)
        problems_.add(strf("{}: {} cannot be overridden, since it tells cells apart. Remove it.",
                           file_.place(strf("{}.{}", table, key)), key));
    }
    bool used = false;
    for (Variant& variant : study_.variants) {
      if (!selects(when, variant.typed)) continue;
      std::ranges::copy(given.settings, std::back_inserter(variant.values));
      used = true;
    }
    if (used) return;
    // A file may keep overrides for values that --set has taken away.
    const std::string message =
        strf("{}: this [[override]] selects no value of [vary]. Correct its `when`.", file_.place(table));
    const bool narrowed = std::ranges::any_of(
        given.when, [&](const auto& entry) { return file_.place("vary." + entry.first) == "--set"; });
    if (!narrowed) problems_.add(message);
  }

  void check_replaced() {
    if (study_.variants.empty()) return;
    for (const auto& assignment : study_.variants.front().values) {
      const std::string& key = assignment.first;
      const auto replaces = [&](const Variant& variant) { return object_of(variant.values).contains(key); };
      if (file_.find(key) != nullptr && file_.place(key) == "--set" &&
          std::ranges::all_of(study_.variants, replaces))
        problems_.add(
            strf("--set: {} has no effect, since [vary] or an [[override]] replaces it in every cell. Set it "
                 "there, as in vary.{}=[...].",
                 key, key));
    }
  }

  // Returns whether the data is there.
  bool find_data(StudyData& data, const std::string& key) {
    DataRequest& request = data.request;
    anchor(request.images, key + ".images");
    anchor(request.preset.backgrounds, key + ".backgrounds");
    anchor(request.preset.times, key + ".times");
    if (is_render_request(request)) {
      const fs::path preset = start_of(key + ".data") / request.data.substr(7);
      if (fs::is_regular_file(preset)) request.data = "render:" + preset.string();
      return true;
    }
    if (request.data == "$real") {
      request.data = real_;
    } else {
      anchor(request.data, key + ".data");
    }
    return request.data.starts_with("hf:") || fs::exists(request.data);
  }

  void check_list(std::vector<StudyData>& list, const std::string& table) {
    std::vector<std::string> earlier;
    for (std::size_t i = 0; i < list.size(); ++i) {
      StudyData& data = list[i];
      const std::string key = strf("{}.{}", table, i);
      const auto fault = [&](const std::string& text) {
        problems_.add(strf("{}: {}", file_.place(key), text));
      };
      if (data.request.data.empty() == data.mix.empty()) {
        fault(data.mix.empty()
                  ? strf(R"(this [[{}]] has no data. Add data = "FOLDER" or data = "render:PRESET".)", table)
                  : "this source has both data and mix. Keep one.");
        continue;
      }
      if (data.name.empty()) data.name = data.mix.empty() ? data.request.data : join(data.mix, " + ");
      if (std::ranges::count(earlier, data.name) > 0)
        fault(strf("the name {} is used twice. Change one.", quote(data.name)));
      // A path that was typed on the command line is meant to be there.
      const bool typed = file_.place(data.request.data == "$real" ? "real" : key + ".data") == "--set";
      const bool unnamed = data.request.data == "$real" && real_.empty();
      if (data.mix.empty() && !find_data(data, key)) {
        if (unnamed && data.optional) {
          leave_out(table, data, "no photos are named. Add them with --set real=DATA");
        } else if (unnamed) {
          fault(R"(the data is $real, but no photos are named. Add real = "DATA", or give --set real=DATA.)");
        } else if (data.optional && !typed) {
          leave_out(table, data, strf("{} is absent", quote(data.request.data)));
        } else {
          fault(strf("the data {} does not exist. Correct the path, which starts from {}.",
                     quote(data.request.data),
                     typed ? "the working folder, as --set gave it" : "the study's folder"));
        }
      }
      if (table == "source") {
        check_start(data, key, fault);
        check_source(data, earlier, fault);
      }
      earlier.push_back(data.name);
    }
  }

  void leave_out(const std::string& table, const StudyData& data, const std::string& reason) {
    if (absent_.insert(table + " " + data.name).second)
      log_warning(strf("the {} {} is left out, since {}.", table, quote(data.name), reason));
  }

  void check_start(StudyData& source, const std::string& key,
                   const std::function<void(const std::string&)>& fault) {
    anchor(source.init, key + ".init");
    for (auto& [name, value] : source.own) {
      if (names_a_model(name)) anchor_if_present(value.get_ref<std::string&>(), strf("{}.{}", key, name));
      if (name == "model" && !source.init.empty()) fault("this source has both init and model. Keep one.");
      if (source.skip_sft && (name == "epochs" || name.starts_with("sft.")))
        fault(strf("{} has no effect with skip_sft. Remove one.", name));
    }
    if (!source.init.empty() && !source.after.empty())
      fault("this source has both init and after. Keep one.");
    if (source.skip_sft && source.init.empty())
      fault("skip_sft needs a model to take the place of SFT's. Add init = \"FOLDER\".");
    if (!source.init.empty() && !source.init.starts_with("hf:") && !is_shipped(source.init) &&
        !fs::exists(source.init))
      fault(strf("the model {} does not exist. Correct init, which starts from the study's folder.",
                 quote(source.init)));
  }

  void check_source(StudyData& source, const std::vector<std::string>& earlier,
                    const std::function<void(const std::string&)>& fault) {
    std::vector<std::string> needed = source.mix;
    if (!source.after.empty()) needed.push_back(source.after);
    bool known = true;
    for (const std::string& name : needed) {
      if (std::ranges::count(earlier, name) == 0) {
        fault(strf("{} is not the name of an earlier source.{}", quote(name), suggestion(name, earlier)));
        known = false;
      } else if (name != source.after && !source_named(study_, name).mix.empty()) {
        fault(strf("{} is a mixture, and cannot be part of another. Name its parts.", quote(name)));
      }
      if (absent_.contains("source " + name)) leave_out("source", source, strf("it needs {}", quote(name)));
    }
    if (source.after_scale &&
        (!known || source.after.empty() ||
         std::ranges::count(source_named(study_, source.after).scales, *source.after_scale) == 0))
      fault("after_scale must be one of the scales of the source that `after` names.");
    if (source.weights.empty()) source.weights.assign(source.mix.size(), 1);
    if (source.weights.size() != source.mix.size())
      fault("there must be one of the weights for each source in mix.");
    if (source.scales.empty())
      source.scales = known && !source.mix.empty() ? source_named(study_, source.mix[0]).scales : scales_;
    std::ranges::sort(source.scales);
    source.scales.erase(std::ranges::unique(source.scales).begin(), source.scales.end());
    const bool rendered = is_render_request(source.request);
    if (rendered && source.scales.empty())
      fault("a rendered source needs scales. Add, for example, scales = [\"12k\"].");
    if (DataRequest none;
        !source.mix.empty() && to_json(fields_of(source.request)) != to_json(fields_of(none)))
      fault("a mixture has no data options of its own. Give them to its parts.");
    if (source.store && !rendered) fault("store is for render: sources. Remove it.");
    if (source.validation && !rendered)
      fault("validation is for render: sources, since photos have their own split. Remove it.");
    const Recipe recipe = recipe_for(study_, source, study_.variants.front());
    if (recipe.epochs && recipe.sft.samples)
      fault("both epochs and sft.samples set this source's budget. Keep one.");
    if (recipe.sft.samples && !source.scales.empty() && source.scales.back() > *recipe.sft.samples &&
        exclusions_.empty() && !source.skip_sft) {
      fault(
          strf("the scale {} is more than sft.samples, {}, so some of its images would never be seen. Raise "
               "sft.samples.",
               count_text(source.scales.back()), count_text(*recipe.sft.samples)));
    }
  }

  void check_answers() {
    std::set<std::tuple<std::string, std::string, std::optional<std::int64_t>>> given;
    std::map<std::string, bool> seeded;
    const std::vector<std::string> tests = names_of(study_.tests);
    for (std::size_t i = 0; i < study_.answers.size(); ++i) {
      SavedAnswers& saved = study_.answers[i];
      const std::string key = strf("answers.{}", i);
      const auto fault = [&](const std::string& text) {
        problems_.add(strf("{}: {}", file_.place(key), text));
      };
      anchor(saved.file, key + ".file");
      anchor(saved.manifest, key + ".manifest");
      if (saved.name.empty()) saved.name = fs::path(saved.file).stem();
      if (saved.test.empty() && tests.size() == 1) saved.test = tests[0];
      if (!fs::is_regular_file(saved.file))
        fault(
            strf("the answers' file {} does not exist. Give file = \"PATH\", which starts from the study's "
                 "folder.",
                 quote(saved.file)));
      if (std::ranges::count(tests, saved.test) == 0)
        fault(strf("test is {}, but must name the test set that these answers are to: {}.", quote(saved.test),
                   alternatives(tests)));
      if (std::ranges::count(study_.sources, saved.name, &StudyData::name) > 0)
        fault(strf("the name {} is a source's too. Change one.", quote(saved.name)));
      if (seeded.try_emplace(saved.name, saved.seed.has_value()).first->second != saved.seed.has_value() ||
          !given.emplace(saved.name, saved.test, saved.seed).second)
        fault(
            strf("{} has other answers too. Give each of its files a seed, and one file for each seed and "
                 "test set.",
                 quote(saved.name)));
    }
  }

  void check_tuning() {
    for (const auto& [key, values] : study_.tuned) {
      const std::string place = file_.place("tune." + key);
      if (!is_tunable(key)) {
        problems_.add(
            strf("{}: {} cannot be tuned, since arms that are compared must share it. Put it in [vary].",
                 place, key));
      } else if (std::ranges::count(varied_, key, &Assignments::value_type::first) > 0) {
        problems_.add(strf("{}: {} is in both [tune] and [vary]. Keep one.", place, key));
      } else if (file_.find(key) != nullptr && place != "--set") {
        problems_.add(
            strf("{}: {} has no effect, since it is tuned. Remove it, or set tune.{} to that one value.",
                 file_.place(key), key, key));
      }
    }
    if (study_.tuning_seeds && study_.tuned.empty())
      problems_.add(strf("{}: tune.seeds has no effect, since nothing is tuned. Remove it.",
                         file_.place("tune.seeds")));
    double tries = 1;
    for (const auto& entry : study_.tuned) tries *= static_cast<double>(entry.second.size());
    if (tries > most_variants)
      problems_.add(strf("{}: the tuned settings make more than {} combinations. Tune fewer.",
                         file_.place("tune"), most_variants));
  }

  // An exclusion meets the paths that are used, and a comparison those that were typed.
  Json selector(Assignments keys, const std::string& table, bool anchored) {
    std::vector<std::string> sources = names_of(study_.sources);
    for (const SavedAnswers& saved : study_.answers) sources.push_back(saved.name);
    sources.emplace_back("none");
    for (auto& [key, values] : keys) {
      const std::string place = file_.place(strf("{}.{}", table, key));
      const bool of_cell = key == "source" || key == "scale" || key == "objective" || key == "seed";
      if (!of_cell && std::ranges::count(varied_, key, &Assignments::value_type::first) == 0)
        problems_.add(strf("{}: {} is not in [vary], so it cannot tell cells apart. Remove it.", place, key));
      for (Json& value : values) {
        if (key == "objective") value = arm_named(value).name;
        if (names_a_model(key) && anchored) anchor_if_present(value.get_ref<std::string&>(), "vary." + key);
        if (key == "source" && std::ranges::count(sources, value.get<std::string>()) == 0)
          problems_.add(strf("{}: there is no source {}.{}", place, json_text(value),
                             suggestion(value.get<std::string>(), sources)));
      }
    }
    return object_of(keys);
  }

  void add_comparison(const std::array<Assignments, 2>& sides, const std::string& table) {
    if (sides[0].empty() || sides[1].empty())
      problems_.add(strf(
          R"({}: a [[compare]] needs both a and b, as in a.objective = "dpo:hardest" and b.objective = "dpo:swap".)",
          file_.place(table)));
    const Json both{{"a", selector(sides[0], table + ".a", false)},
                    {"b", selector(sides[1], table + ".b", false)}};
    const auto is_absent = [&](const Json& side) {
      const Json names = side.value("source", Json::array());
      return !names.empty() && std::ranges::all_of(names, [&](const Json& name) {
        return absent_.contains("source " + value_text(name));
      });
    };
    if (std::ranges::none_of(both, is_absent)) study_.notes["compare"].push_back(both);
  }

  SettingsFile file_;
  fs::path folder_;
  Study study_;
  Problems problems_;
  std::vector<std::int64_t> scales_;
  std::string real_;
  Assignments varied_;
  std::vector<Override> overrides_;
  std::vector<Assignments> exclusions_;
  std::vector<std::array<Assignments, 2>> compared_;
  std::set<std::string> absent_;
};

}  // namespace

Study load_study(const std::string& name_or_file, std::span<const std::string> overrides) {
  const fs::path shipped = resource("studies") / (name_or_file + ".toml");
  const bool by_name = !fs::is_regular_file(name_or_file) && fs::is_regular_file(shipped);
  return StudyReader(by_name ? fs::canonical(shipped) : fs::path(name_or_file), overrides).read();
}

}  // namespace clocksmith
