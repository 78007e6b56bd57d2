#include <atomic>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "datasets/open_splits.hpp"
#include "datasets/subset.hpp"
#include "image/image.hpp"
#include "inference/locator.hpp"
#include "models/catalogue.hpp"
#include "train/estimate.hpp"
#include "train/run.hpp"

namespace clocksmith {
namespace {

void log_data(const Splits& splits, const TrainSettings& settings) {
  std::string text =
      strf("{}: {} images to train on, {} for validation", splits.train->origin().name,
           distinct_images(*splits.train),
           std::min(static_cast<std::int64_t>(splits.validation->size()), settings.validation_images()));
  if (splits.test->size() > 0) text += strf(", {} kept for `eval`", splits.test->size());
  log_info(text + ".");
}

// Says so if a reader of small images is about to be trained on large photos whole.
void suggest_locating(const Dataset& data, View view) {
  if (view.framing != Framing::box || !view.is_square() || is_rendered(data)) return;
  std::vector<std::size_t> probes;
  for (std::size_t i = 0; i < data.size(); i += 1 + data.size() / 8) {
    if (!data.label(i).box) probes.push_back(i);
  }
  std::atomic<bool> large = false;
  data.read_images(probes, [&](std::size_t i, std::string_view bytes) {
    try {
      if (stored_size(bytes).area() >= 400 * 300) large = true;
    } catch (const BadImage& fault) {
      data.refuse_image(probes[i], fault);
    }
  });
  if (large)
    log_info(
        strf("Large photos without a box are shrunk to {} px. If the clock is a small part of them, pass "
             "--view auto.",
             view.size));
}

Splits open_sources(std::span<const std::string> names, std::span<const double> weights,
                    const DataRequest& request, const std::string& detector, const Run& run,
                    const Compute& compute) {
  const TrainSettings& settings = run.settings();
  const std::int64_t uses = std::max(settings.optimisation.samples, settings.pairs.images);
  std::vector<Splits> sources = training_sources(names, request, settings.seed, uses);
  if (!settings.reader.tells_time &&
      std::ranges::none_of(sources, [](const Splits& source) { return is_rendered(*source.train); }))
    throw InputError(
        "a detector learns where clocks are only from rendered ones. Add --data render:wilder-scenes.");
  for (Splits& source : sources) {
    source = located(source, settings.view, detector, compute);
    suggest_locating(*source.train, run.reader().processor()->view(settings.view));
  }
  return sources.size() == 1 ? sources.front()
                             : mixed_splits(sources, weights, static_cast<std::size_t>(uses));
}

}  // namespace

void train_command(CommandLine& line) {
  std::vector<std::string> sources;
  std::vector<double> weights;
  DataRequest request;
  TrainOptions options;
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
               flag_field("dry_run", dry_run,
                          "check the model and the data, and estimate the memory and the time")})
      .accept(fields_of(options))
      .accept({number_field("checkpoint_seconds", checkpoints.every_seconds, {0, 1e9},
                            "time between checkpoints")})
      .accept_data(request)
      .accept(fields_of(compute))
      .accept({memory_field(compute)})
      .parse();

  if (weights.empty()) weights.assign(sources.size(), 1);
  if (weights.size() != sources.size())
    line.refuse(strf("there are {} of --weight, but {} of --data. Give one for each.", weights.size(),
                     sources.size()));
  if (sources.size() == 1) line.refuse_idle({"weight"}, "a mixture of several --data");
  checkpoints.folder = out;

  const Compute chosen = choose_compute(compute);
  Run run(options, init);
  if (!init.empty() && line.has("model") && !is_made_from(run.reader(), options.model.name)) {
    line.refuse(strf("--model is {}, but --init continues {}, which is another model. Leave out one of them.",
                     quote(options.model.name), quote(init)));
  }

  for (const auto& [name, purpose] : idle_options(options, run.settings())) line.refuse_idle({name}, purpose);
  const Splits splits = open_sources(sources, weights, request, options.model.detector, run, chosen);
  log_data(splits, run.settings());
  const Optimisation& optimisation = run.settings().optimisation;
  if (dry_run) {
    const RunEstimate estimate = estimate_run(run.reader(), splits.train, run.settings(), chosen);
    require_room(estimate.cost, chosen);
    print(strf("{} samples, {} in a pass, would take about {} of the device's memory in {}, and about {}.\n",
               optimisation.samples, estimate.micro_batch, bytes_text(estimate.bytes()), chosen.precision(),
               duration_text(estimate.seconds(run.settings(), splits.validation->size(), true))));
    return;
  }
  const RunRecord record = run.execute(splits, chosen, checkpoints);

  std::string summary =
      strf("{}: {} samples in {}", out, optimisation.samples, duration_text(record.seconds));
  if (record.validation && record.data) {
    summary += strf("; full-time accuracy on {} validation images {:.1f}%", record.data->validation,
                    100 * record.validation->after);
    if (record.validation->before) summary += strf(", from {:.1f}%", 100 * *record.validation->before);
  }
  print_summary(summary, *splits.train);
}

}  // namespace clocksmith
