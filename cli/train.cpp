#include "cli/commands.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "train/run.hpp"

namespace clocksmith {
namespace {

void log_data(const Splits& splits, const Origin& origin) {
  std::string text = strf("{}: {} images to train on, {} for validation", origin.name, splits.train->size(),
                          splits.validation->size());
  if (splits.test->size() > 0) text += strf(", {} kept for `eval`", splits.test->size());
  log_info(text + ".");
}

}  // namespace

void train_command(CommandLine& line) {
  DataRequest request;
  TrainSettings settings;
  ComputeRequest compute;
  Checkpoints checkpoints;
  std::string out;
  std::string init;
  line.require(text_field("data", request.data, "what to train on"))
      .require(text_field("out", out, "the model's folder; repeat the command to resume in it"))
      .accept({text_field("init", init, "the model to start from; DPO's reference")})
      .accept(identity_fields(settings))
      .accept(optimisation_fields(settings))
      .accept(preference_fields(settings))
      .accept({number_field("checkpoint_seconds", checkpoints.every_seconds, {0, 1e9},
                            "time between checkpoints")})
      .accept_data(request)
      .accept(fields_of(compute))
      .parse();
  for (const Field& field : preference_fields(settings)) {
    if (settings.objective == Objective::sft && line.has(field)) {
      line.refuse(strf("{} is a setting of DPO, but the objective is sft. Add --objective dpo --init DIR.",
                       field.name));
    }
  }
  settings = with_defaults(settings, !init.empty());
  request.seed = settings.seed;
  if (is_render_request(request) && request.count == 0)
    request.count = std::max(settings.samples, settings.pairs);
  checkpoints.folder = out;

  const Compute chosen = choose_compute(compute);
  const Splits splits = training_splits(request);
  Run run(settings, splits, init);
  log_data(splits, splits.train->origin());
  const Json config = run.execute(chosen, checkpoints);

  std::string summary =
      strf("{}: {} samples in {}", out, settings.samples, duration_text(config.at("seconds").get<double>()));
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
