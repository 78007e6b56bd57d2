#include "experiments/runner.hpp"

#include <deque>

#include <H5public.h>
#include <opencv2/core/version.hpp>
#include <torch/version.h>

#include "analysis/table.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "experiments/study_data.hpp"
#include "train/predict.hpp"
#include "train/run.hpp"

namespace clocksmith {
namespace {

constexpr FolderKind study_kind{"study", 1};
const StudyArm sft_arm{"sft"};

std::string short_key(const Json& identity, const Compute& compute) {
  return Digest().add(json_text(identity)).add(compute.precision()).text().substr(0, 12);
}

std::string scale_text(const TrainingSet& set) {
  return count_text(static_cast<std::int64_t>(set.splits.train->size()));
}

fs::path run_folder(const fs::path& study_folder, const TrainingSet& set, const StudyArm& arm, const Run& run,
                    const Compute& compute) {
  std::string name = strf("{}-{}-seed{}-{}", set.source.substr(0, 40), scale_text(set), set.seed, arm.name);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return study_folder / "runs" / strf("{}-{}", name, short_key(run.identity(), compute));
}

// The test sets, kept on the device for all the cells.
class Tester {
 public:
  Tester(const std::vector<TestSet>& tests, View view, const Compute& compute) : compute_(compute) {
    for (const TestSet& test : tests) {
      feeds_.emplace_back(test.data, view, compute, SIZE_MAX);
      TestResults& made = results.emplace_back(test.name);
      made.settings = {{"data", test.data->origin().name},
                       {"content", content_key(*test.data)},
                       {"view", framing_names[static_cast<std::size_t>(view.framing)]},
                       {"size", view.size},
                       {"skipped", test.data->origin().skipped},
                       {"left_out", test.left_out}};
      for (std::size_t i = 0; i < test.data->size(); ++i) {
        Record record = test.data->record(i);
        made.ids.push_back(std::move(record.id));
        made.truths.push_back(record.label.truth);
      }
    }
  }

  // Predictions are saved beside the model, under the content of the test set.
  void test(const fs::path& model_folder) {
    std::shared_ptr<Reader> reader;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const fs::path file =
          model_folder / strf("predictions-{}.json", results[i].settings.at("content").get<std::string>());
      if (!fs::exists(file)) {
        if (!reader) reader = load_model(model_folder).reader;
        Json rows = Json::array();
        for (const Prediction& p : predict(*reader, feeds_[i], compute_))
          rows.push_back({p.answer.code(), p.confidence});
        write_file(file, json_text(rows));
      }
      auto& predictions = results[i].predictions.emplace_back();
      for (const Json& row : read_json(file))
        predictions.push_back({Answer::from_code(row.at(0).get<int>()), row.at(1).get<float>()});
    }
  }

  std::vector<TestResults> results;

 private:
  const Compute& compute_;
  std::deque<ImageFeed> feeds_;
};

Json versions(const Compute& compute) {
  return {{"clocksmith", version()},
          {"libtorch", TORCH_VERSION},
          {"opencv", CV_VERSION},
          {"hdf5", H5_VERSION},
          {"compiler", __VERSION__},
          {"device", compute.device.str()},
          {"precision", compute.precision()}};
}

}  // namespace

Results run_study(const Study& study, const fs::path& folder, const Compute& compute) {
  const View view{study.sft.view.value_or(Framing::box),
                  make_reader({{"name", study.sft.model}}, 0)->image_size()};
  const StudySets sets = open_sets(study);
  claim_folder(folder, study_kind, Json::object());
  Tester tester(sets.tests, view, compute);
  Results results{study.name, to_json(study), versions(compute)};

  for (const TrainingSet& set : sets.training) {
    const auto execute = [&](const StudyArm& arm, const fs::path& parent) {
      Run run(cell_settings(study, arm, set.seed), set.splits, parent);
      const fs::path out = run_folder(folder, set, arm, run, compute);
      if (!finished_config(out)) {
        log_info(strf("[{}/{}] {}, {} images, seed {}: {}", results.cells.size() + 1,
                      sets.training.size() * study.arms.size(), set.source, scale_text(set), set.seed,
                      arm.name));
      }
      // The arms share one reference pass.
      const fs::path reference = parent.empty() ? parent
                                                : parent / strf("reference-{}.safetensors",
                                                                short_key(run.reference_identity(), compute));
      Json config = run.execute(compute, {out}, reference);
      config["folder"] = out.lexically_relative(folder).string();
      return std::pair(out, config);
    };
    const auto parent = execute(sft_arm, {});
    for (const StudyArm& arm : study.arms) {
      const auto [out, config] = arm.objective == Objective::sft ? parent : execute(arm, parent.first);
      tester.test(out);
      results.cells.push_back(
          {set.source, static_cast<std::int64_t>(set.splits.train->size()), arm.name, set.seed, config});
    }
  }
  results.tests = std::move(tester.results);
  return results;
}

std::string describe_plan(const Study& study, const fs::path& folder, const Compute& compute) {
  TextTable table{{"Source", "Images", "Seed", "Objective", "State", "Samples"}, {}, 5};
  for (const TrainingSet& set : open_sets(study).training) {
    const auto folder_of = [&](const StudyArm& arm, const fs::path& parent) {
      return run_folder(folder, set, arm, Run(cell_settings(study, arm, set.seed), set.splits, parent),
                        compute);
    };
    const fs::path parent = folder_of(sft_arm, {});
    for (const StudyArm& arm : study.arms) {
      const bool done = finished_config(parent) &&
                        (arm.objective == Objective::sft || finished_config(folder_of(arm, parent)));
      table.rows.push_back({set.source, scale_text(set), std::to_string(set.seed), arm.name,
                            done ? "done" : "to run",
                            count_text(cell_settings(study, arm, set.seed).samples)});
    }
  }
  return table.text();
}

}  // namespace clocksmith
