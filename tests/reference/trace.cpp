// trace MODEL DEVICE PRECISION graphs|kernels OUT.safetensors: trains a built-in reader for ten steps of SFT
// and ten of DPO, and saves all that another implementation or device needs to repeat and check them.

#include <iostream>

#include "core/text.hpp"
#include "datasets/open.hpp"
#include "models/catalogue.hpp"
#include "train/pairs.hpp"
#include "train/schedules.hpp"
#include "train/trainer.hpp"

namespace clocksmith {
namespace {

constexpr std::int64_t steps = 10;
constexpr std::int64_t batch_size = 16;

// The first weights, the augmented images and answers of every step, and log p of all answers to one batch.
void record_inputs(const std::string& stage, Reader& reader, ImageFeed& feed, const Schedule& schedule,
                   NamedTensors& trace) {
  const at::NoGradGuard no_gradients;
  reader.eval();
  for (const auto& [name, tensor] : reader.weights())
    trace[strf("{}.weights.{}", stage, name)] = tensor.clone();
  const TrainingBatch all = training_batches(feed, schedule, 0, steps * batch_size, steps * batch_size)
                                .next()
                                .value_or(TrainingBatch{});
  const at::Tensor images = Augmenter()(all.images.stacked, all.jitters);
  const at::Tensor every_answer =
      at::arange(Answer::no_clock_code + 1, all.answers.options()).expand({batch_size, -1});
  trace[stage + ".images"] = images;
  trace[stage + ".landmarks"] = all.landmarks;
  trace[stage + ".answers"] = all.answers;
  trace[stage + ".log_probs"] = reader.encode({images.narrow(0, 0, batch_size)})->log_probs(every_answer);
}

void trace_training(const std::vector<std::string>& arguments) {
  ComputeRequest request{.device = arguments.at(2), .no_graphs = arguments.at(4) != "graphs"};
  set_field(fields_of(request).at(1), arguments.at(3), "the precision");
  const Compute compute = choose_compute(request);
  const fs::path out = arguments.at(5);
  const DatasetPtr data = open_whole({.data = "render:synclock", .count = 100});
  const auto reader = new_reader(arguments.at(1), {}, 0);
  reader->place(compute.device, compute.bf16);
  ImageFeed feed(data, reader->processor(), Framing::box, compute, SIZE_MAX);

  TensorFile trace{{}, {{"reader", json_text(reader->config())}}};
  TrainOptions options{
      .optimisation = {.samples = steps * batch_size, .batch = batch_size, .rate = 1e-4, .warmup = 0.2},
      .pairs = {{Negatives::pure_swap}}};
  for (const std::string stage : {"sft", "dpo"}) {
    options.objective = stage;
    const TrainSettings settings = with_defaults(options, traits_of(reader->config()), false);
    Schedule schedule = labelled_examples(feed, *reader, settings, "sft");
    if (stage == "dpo") {
      const Schedule pool = pair_pool(feed, *reader, settings);
      schedule = pair_schedule(pool, score_pool(*reader, feed, pool, settings, compute), settings).schedule;
    }
    record_inputs(stage, *reader, feed, schedule, trace.tensors);
    const fs::path folder = out.string() + "." + stage;
    make_folder(folder);
    trace.metadata[stage + ".log"] =
        json_text(fit(*reader, feed, schedule, settings, compute, {folder, 1e9}).log);
    trace.metadata[stage + ".settings"] = json_text(to_json(settings));
  }
  save_tensors(out, trace);
}

}  // namespace
}  // namespace clocksmith

int main(int count, char** arguments) try {
  clocksmith::trace_training({arguments, arguments + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
