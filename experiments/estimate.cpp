#include "experiments/estimate.hpp"

#include <ATen/Parallel.h>

#include "analysis/table.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

// Rough rates, where nothing can be timed in a moment.
constexpr double core_flops = 5e10;
constexpr double gpu_flops = 2e14;
constexpr double cores_in_a_gpu = 200;

struct Guess {
  double seconds = 0, disk = 0, memory = 0;
};

class Estimator {
 public:
  Estimator(const Plan& plan, const Compute& compute) : plan_(plan), compute_(compute) {}

  Guess operator()(const Stage& stage) {
    if (stage.kind == Stage::Kind::data) {
      const auto stored = plan_.sets.stored_set(stage.portion);
      if (!stored) return {};
      const std::size_t count = stored->count / stage.job.jobs + 1;
      return {static_cast<double>(count) * reading_seconds(stage.portion, 224),
              estimate_bytes(*rendered_set({}, stored->renderer, count))};
    }
    const Reader& reader = *stage.untrained->reader;
    const TrainSettings& settings = stage.settings;
    const Reader::Cost cost = reader.training_cost(settings.micro_batch, compute_.bf16);
    const double look = looking_seconds(*stage.untrained->reader, cost);
    double tests = 0;
    for (const TestSet& test : plan_.sets.tests())
      tests +=
          stage.tested && test.data ? static_cast<double>(test.data->size()) * (reader.mirrors() ? 2 : 1) : 0;
    Guess guess{tests * look, 12 * tests, cost.bytes};
    if (stage.kind == Stage::Kind::zero_shot || plan_.is_made(stage)) return guess;

    const bool pairs = stage.kind == Stage::Kind::pairs;
    const auto examples = static_cast<double>(pairs ? settings.pairs : settings.samples);
    const Portion first = plan_.sets.parts_of(stage.portion).front();
    // Small sets stay in memory.
    const double fresh =
        first.scale > 50'000 ? examples : std::min(examples, static_cast<double>(first.scale));
    const double reading = fresh * reading_seconds(first, reader.image_size());
    const double computing = (examples * (pairs ? 1 : 4) +
                              2000.0 * static_cast<double>(pairs || cost.flops > 0 ? 0 : settings.checks)) *
                             look;
    guess.seconds += compute_.device.is_cuda() ? std::max(reading, computing) : reading + computing;
    guess.disk += pairs ? 60 * examples : 0;
    for (const auto& entry : pairs ? NamedTensors() : reader.weights())
      guess.disk += static_cast<double>(entry.second.nbytes());
    return guess;
  }

 private:
  // The best of a few tries, for each of `count` items.
  static double seconds_each(double count, const std::function<void()>& work) {
    double best = INFINITY;
    for (const Stopwatch all; best == INFINITY || (all.seconds() < 0.15 && all.seconds() < 5 * best);) {
      const Stopwatch watch;
      work();
      best = std::min(best, watch.seconds());
    }
    return best / count;
  }

  double looking_seconds(Reader& reader, const Reader::Cost& cost) {
    const double cores = at::get_num_threads();
    if (cost.flops > 0) return cost.flops / (compute_.device.is_cuda() ? gpu_flops : core_flops * cores);
    const auto [entry, added] = looks_.try_emplace(&reader);
    if (added) {
      const at::NoGradGuard no_gradients;
      reader.eval();
      const at::Tensor images =
          at::rand({Compute().reading_batch(reader), 3, reader.image_size(), reader.image_size()});
      reader.encode({images});
      entry->second = seconds_each(static_cast<double>(images.size(0)), [&] { reader.encode({images}); });
    }
    return compute_.device.is_cuda() ? entry->second * cores / cores_in_a_gpu : entry->second;
  }

  double reading_seconds(const Portion& part, int size) {
    const auto [entry, added] = reads_.try_emplace({part.source, size});
    if (added && !plan_.sets.key_of(part).empty()) {
      const DatasetPtr data = plan_.sets.splits_of(part).train;
      const auto probes = index_range(0, std::min<std::size_t>(data->size(), 64));
      entry->second = seconds_each(static_cast<double>(probes.size()), [&] {
        data->read_views(probes, {Framing::box, size}, [](std::size_t, const cv::Mat&) {});
      });
    }
    return entry->second;
  }

  const Plan& plan_;
  const Compute& compute_;
  std::map<const Reader*, double> looks_;
  std::map<std::pair<const StudyData*, int>, double> reads_;
};

}  // namespace

std::string describe_plan(const Plan& plan, const Compute& compute) {
  TextTable table{{"Stage", "State", "Images", "Samples", "Time", "Disk", "Memory"}, {}, 2};
  Estimator estimate(plan, compute);
  Guess total;
  std::size_t open = 0;
  bool on_hub = std::ranges::any_of(plan.sets.tests(), [](const TestSet& test) { return !test.data; });
  for (const Stage& stage : plan.stages) {
    const bool trains = stage.kind == Stage::Kind::training && stage.settings.samples > 0;
    auto& row = table.rows.emplace_back(std::vector<std::string>{
        stage.name, "done", stage.portion.scale > 0 ? count_text(stage.portion.scale) : "",
        trains ? count_text(stage.settings.samples) : ""});
    if (plan.is_done(stage)) continue;
    ++open;
    row[1] = plan.is_made(stage) ? "to test" : "to run";
    const bool known = (stage.untrained || stage.kind == Stage::Kind::data) &&
                       (stage.portion.source == nullptr || stage.portion.scale > 0);
    on_hub = on_hub || !known;
    if (!known) continue;
    const Guess guess = estimate(stage);
    row.insert(row.end(), {duration_text(guess.seconds), bytes_text(guess.disk),
                           guess.memory > 0 ? bytes_text(guess.memory) : ""});
    total = {total.seconds + guess.seconds, total.disk + guess.disk};
  }
  return table.text() +
         strf("\n{} cells. {} of {} stages are left, which may take about {} and {} of disk.\n",
              plan.cells.size(), open, plan.stages.size(), duration_text(total.seconds),
              bytes_text(total.disk)) +
         (on_hub ? "That leaves out what needs models or data that are still on the hub. A run fetches those "
                   "first.\n"
                 : "");
}

}  // namespace clocksmith
