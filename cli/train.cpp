#include "cli/commands.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "datasets/subset.hpp"
#include "models/catalogue.hpp"
#include "train/locator.hpp"
#include "train/run.hpp"

namespace clocksmith {
namespace {

void log_data(const Splits& splits) {
  std::string text = strf("{}: {} images to train on, {} for validation", splits.train->origin().name,
                          distinct_images(*splits.train), splits.validation->size());
  if (splits.test->size() > 0) text += strf(", {} kept for `eval`", splits.test->size());
  log_info(text + ".");
}

void refuse_given(const CommandLine& line, const Fields& fields, const std::string& reason) {
  for (const Field& field : fields) {
    if (line.has(field)) line.refuse(strf("{} is a setting of {}", field.name, reason));
  }
}

Splits open_sources(const std::vector<std::string>& names, std::span<const double> weights,
                    DataRequest request, const Run& run, const Compute& compute) {
  const TrainSettings& settings = run.settings();
  const std::int64_t uses = std::max(settings.samples, settings.pairs);
  request.seed = settings.seed;
  std::vector<Splits> sources;
  for (const std::string& name : names) {
    DataRequest own = request;
    own.data = name;
    if (is_render_request(own) && own.count == 0) own.count = uses;
    // In a mixture, the count and the preset's changes are for what is rendered.
    if (!is_render_request(own) && names.size() > 1 &&
        std::ranges::any_of(names, [](const std::string& other) { return is_render_request({other}); })) {
      own.count = 0;
      own.preset = {};
    }
    sources.push_back(framed(training_splits(own), run.view(), settings.detector, compute));
    suggest_locating(*sources.back().train, {run.view(), run.reader().image_size()});
  }
  return sources.size() == 1 ? sources.front()
                             : mixed_splits(sources, weights, static_cast<std::size_t>(uses));
}

}  // namespace

void train_command(CommandLine& line) {
  std::vector<std::string> sources;
  std::vector<double> weights;
  DataRequest request;
  TrainSettings settings;
  ComputeRequest compute;
  Checkpoints checkpoints;
  std::string out;
  std::string init;
  bool dry_run = false;
  line.require(texts_field("data", sources, "what to train on; repeat it to mix sources"))
      .require(text_field("out", out, "the model's folder; repeat the command to resume in it"))
      .accept({numbers_field("weight", weights, {1e-6, 1e6},
                             "one for each --data: its share of the examples; equal by default"),
               text_field("init", init, "the model to start from; DPO's reference"),
               flag_field("dry_run", dry_run, "check the model and the data, and estimate the memory")})
      .accept(identity_fields(settings))
      .accept(optimisation_fields(settings))
      .accept(preference_fields(settings))
      .accept({number_field("checkpoint_seconds", checkpoints.every_seconds, {0, 1e9},
                            "time between checkpoints")})
      .accept_data(request)
      .accept(fields_of(compute))
      .parse();
  if (settings.objective == Objective::sft)
    refuse_given(line, preference_fields(settings),
                 "DPO, but the objective is sft. Add --objective dpo --init DIR.");
  if (weights.empty()) weights.assign(sources.size(), 1);
  if (weights.size() != sources.size())
    line.refuse(strf("there are {} of --weight, but {} of --data. Give one for each.", weights.size(),
                     sources.size()));
  checkpoints.folder = out;

  const Compute chosen = choose_compute(compute);
  Run run(as_begun_in(out, settings), init);
  if (kind_of(run.reader().config()) != ReaderKind::language)
    refuse_given(line, tuning_fields(settings.reader),
                 "vision-language models, but the reader is not one. Leave it out.");
  const Splits splits = open_sources(sources, weights, request, run, chosen);
  log_data(splits);
  if (dry_run) {
    print(strf("{} samples, {} in a pass, would take about {} of the device's memory in {}.\n",
               run.settings().samples, run.settings().micro_batch,
               bytes_text(run.reader().training_cost(run.settings().micro_batch, chosen.bf16).bytes),
               chosen.precision()));
    return;
  }
  const Json config = run.execute(splits, chosen, checkpoints);

  std::string summary = strf("{}: {} samples in {}", out, run.settings().samples,
                             duration_text(config.at("seconds").get<double>()));
  if (config.contains("validation")) {
    const Json& accuracy = config.at("validation");
    summary += strf("; full-time accuracy on {} validation images {:.1f}%", splits.validation->size(),
                    100 * accuracy.at("after").get<double>());
    if (accuracy.contains("before"))
      summary += strf(", from {:.1f}%", 100 * accuracy.at("before").get<double>());
  }
  print_summary(summary, *splits.train);
}

}  // namespace clocksmith
