#include <numbers>

#include <catch2/catch_test_macros.hpp>

#include "core/records.hpp"
#include "models/catalogue.hpp"
#include "models/nn/layers.hpp"
#include "tests/support/helpers.hpp"
#include "train/objectives/losses.hpp"
#include "train/objectives/objective.hpp"
#include "train/optimizer.hpp"
#include "train/pairs.hpp"
#include "train/schedules.hpp"
#include "train/trainer.hpp"

namespace clocksmith {
namespace {

TrainSettings complete(const TrainOptions& options) {
  return with_defaults(options, traits_of(describe_reader("plain", {})), false);
}

at::Tensor as_row(const Jitter& jitter) {
  return at::tensor(at::ArrayRef(std::bit_cast<std::array<float, jitter_width>>(jitter))).unsqueeze(0);
}

}  // namespace

TEST_CASE("the DPO loss equals arithmetic on paper") {
  // Margins: 0.3 × ((-1 + 2) - (-4 + 3)) = 0.6, and 0.3 × ((-3 + 1) - (-1 + 2)) = -0.9.
  // Losses: ln(1 + e^-0.6) = 0.437488, and ln(1 + e^0.9) = 1.241154.
  const at::Tensor policy = at::tensor({-1.0, -4.0, -3.0, -1.0}).view({2, 2});
  const at::Tensor reference = at::tensor({-2.0, -3.0, -1.0, -2.0}).view({2, 2});
  const at::Tensor margins = dpo_margins(policy - reference, 0.3);
  CHECK(at::allclose(margins, at::tensor({0.6, -0.9})));
  CHECK(std::abs(dpo_loss(margins).item<double>() - 0.839321) < 1e-6);
}

TEST_CASE("the rate rises in a line and falls on a cosine") {
  const Optimisation settings{.samples = 6400, .batch = 64, .rates = {2}, .warmup = 0.2};
  CHECK(learning_rate(settings, 0) == 0.1);
  CHECK(learning_rate(settings, 19) == 2);
  CHECK(std::abs(learning_rate(settings, 60) - 1) < 1e-12);
  CHECK(learning_rate(settings, 99) < 0.001);
}

TEST_CASE("DPO starts at ln 2, and leaves the reference and the statistics as they were") {
  const DatasetPtr data = some_clocks(40);
  const Compute compute;
  const auto reader = new_reader("plain", {}, 0);
  ImageFeed feed(data, reader->processor(), Framing::box, compute, 1000);
  const TrainSettings sft = complete({.optimisation = {.samples = 320, .batch = 16, .rate = 1e-3}});
  const TempFolder sft_folder;
  fit(*reader, feed, labelled_examples(feed, *reader, sft, "sft"), sft, compute, {sft_folder.path()});

  const auto frozen = new_reader("plain", {}, 1);
  copy_tensors(reader->weights(), frozen->weights(), {});
  const TrainSettings dpo = complete({.objective = "dpo",
                                      .optimisation = {.samples = 160, .batch = 16, .rate = 1e-3},
                                      .pairs = {.images = 100}});
  const Schedule pool = pair_pool(feed, *reader, dpo);
  const Reference reference = score_pool(*reader, feed, pool, dpo, compute);
  const Schedule pairs = pair_schedule(pool, reference, dpo).schedule;

  // Every pair, in batches other than the reference pass had.
  auto batches = training_batches(feed, pairs, 0, 100, 7);
  Augmenter augment;
  while (const auto batch = batches.next()) {
    const auto terms =
        dpo.objective->terms(*reader->encode(training_input(*batch, augment, 0)), *batch, dpo.loss);
    CHECK(std::abs(terms[0].item<double>() - std::numbers::ln2) < 1e-5);
  }

  const TempFolder folder;
  CHECK(fit(*reader, feed, pairs, dpo, compute, {folder.path()}).log.back().loss() < std::numbers::ln2);
  // The policy has moved, and the pairs still carry the log-probabilities of the model that it began as.
  const auto last = training_batches(feed, pairs, 0, 16, 16).next().value_or(TrainingBatch{});
  const auto distance_of = [&](Reader& model) {
    model.eval();
    const at::Tensor log_probs =
        model.encode(training_input(last, augment, 0))->log_probs(last.answers.narrow(1, 0, 2));
    return (log_probs - last.reference).abs().max().item<double>();
  };
  CHECK(distance_of(*frozen) < 1e-4);
  CHECK(distance_of(*reader) > 1e-2);
  for (const auto& buffer : reader->named_buffers())
    CHECK(at::equal(*buffer, frozen->weights().at(buffer.key())));
  for (const auto& parameter : reader->named_parameters()) {
    CAPTURE(parameter.key());
    CHECK(at::equal(*parameter, frozen->weights().at(parameter.key())) ==
          parameter.key().starts_with("decoder.angles"));
  }
}

TEST_CASE("in bf16, the policy is no further from its reference than bf16 is from fp32") {
  const auto reader = new_reader("tiny", {}, 0);
  ImageFeed feed(some_clocks(16), reader->processor(), Framing::box, {}, 1000);
  const TrainSettings sft = complete({.optimisation = {.samples = 64, .batch = 16}});
  const TempFolder folder;
  fit(*reader, feed, labelled_examples(feed, *reader, sft, "sft"), sft, {}, {folder.path()});

  const TrainSettings dpo = complete({.objective = "dpo", .pairs = {.images = 16}});
  const Schedule pool = pair_pool(feed, *reader, dpo);
  const Compute half{.bf16 = true};
  const Reference reference = score_pool(*reader, feed, pool, dpo, half);
  const at::Tensor rounding =
      (score_pool(*reader, feed, pool, dpo, {}).log_probs - reference.log_probs).abs().max();
  reader->place(at::kCPU, true);
  auto batches = training_batches(feed, pair_schedule(pool, reference, dpo).schedule, 0, 12, 4);
  Augmenter augment;
  while (const auto batch = batches.next()) {
    const at::Tensor policy =
        reader->encode(training_input(*batch, augment, 0))->log_probs(batch->answers.narrow(1, 0, 2));
    CHECK((policy - batch->reference).abs().max().item<double>() <= rounding.item<double>());
  }
}

TEST_CASE("a layer that goes row by row gives each row the same bits in any batch") {
  at::Generator generator = at::detail::createCPUGenerator(0);
  const Dense layer(128, 9, generator);
  const at::Tensor rows = at::randn({64, 128}, generator);
  CHECK(at::allclose(layer.row_by_row(rows), layer(rows), 0, 1e-5));
  CHECK(at::equal(layer.row_by_row(rows.slice(0, 3, 10)), layer.row_by_row(rows).slice(0, 3, 10)));
}

TEST_CASE("matched arms train on the same pixels") {
  const DatasetPtr data = some_clocks(300);
  const auto reader = new_reader("plain", {}, 0);
  TrainSettings settings = complete(
      {.objective = "dpo", .pairs = {.images = 300, .match = {Negatives::pure_swap, Negatives::random}}});
  const Compute compute;
  ImageFeed feed(data, reader->processor(), Framing::box, compute, 0);
  const Schedule pool = pair_pool(feed, *reader, settings);
  const Reference reference = score_pool(*reader, feed, pool, settings, compute);
  settings.pairs.rules.negatives = Negatives::pure_swap;
  const PairSchedule swap = pair_schedule(pool, reference, settings);
  settings.pairs.rules.negatives = Negatives::random;
  const PairSchedule random = pair_schedule(pool, reference, settings);
  CHECK(swap.dropped > 0);
  CHECK(swap.pairs + swap.dropped == 300);
  for (std::int64_t position = 0; position < 400; ++position) {
    const Example example = swap.schedule(position);
    CHECK(example.image == random.schedule(position).image);
    CHECK(example.jitter.texture == random.schedule(position).jitter.texture);
    CHECK(example.answers[1] == ClockTime(0, static_cast<int>(example.answers[0])).swapped().index());
  }
}

TEST_CASE("in every example, mirrored or not, the landmarks and the answer say where the minute hand is") {
  const auto preset = preset_with(R"(
    ticks.length = 0
    numerals.chance = 0
    shadows.chance = 0
    stray_lines.count = 0
    face.colour = { light = 1, grey = 0, vivid = 0 }
    hands = { second_chance = 0, alarm_chance = 0, arrow_chance = 0, minute_length = 0.8, minute_width = 0.16, hour_length = 0.4, contrast = 0.5 }
    case.width = 0.05
    pose.corner_shift = 0.04
    effects = { blur_chance = 0, noise_chance = 0 })");
  const auto reader = new_reader("tiny", {}, 0);
  ImageFeed feed(rendered_set("clocks", {preset, {}}, 200), reader->processor(), Framing::box, {}, 0);
  const Schedule schedule = labelled_examples(feed, *reader, complete({}), "sft");
  Augmenter augment;
  int mirrored = 0;
  for (std::int64_t position = 0; position < 200; ++position) {
    const Example example = schedule(position);
    const Jitter moves{example.jitter.input_from_output};
    const at::Tensor image = augment(feed.load(std::array{example.image}).stacked, as_row(moves))[0][1];
    const auto landmark = [&](std::size_t i) {
      return Point{example.landmarks[2 * i], example.landmarks[2 * i + 1]};
    };
    const Point way = direction({6.0 * static_cast<double>(example.answers[0] % 60)}) * (0.55 / 0.8);
    const Point p = (landmark(0) + (landmark(2) - landmark(0)) * way.x + (landmark(3) - landmark(0)) * way.y +
                     Point{1, 1}) *
                    32;
    CHECK(image[static_cast<int>(p.y)][static_cast<int>(p.x)].item<float>() < 0.6);
    mirrored += moves.input_from_output[0] < 0 ? 1 : 0;
  }
  CHECK(std::abs(mirrored - 100) < 25);
}

TEST_CASE("kept images equal streamed ones") {
  const DatasetPtr data = some_clocks(10);
  const auto reader = new_reader("plain", {}, 0);
  ImageFeed kept(data, reader->processor(), Framing::box, {}, 100);
  ImageFeed streamed(data, reader->processor(), Framing::box, {}, 0);
  for (const auto& indices : {std::vector<std::size_t>{3, 3, 9}, {9, 0, 3}})
    CHECK(at::equal(kept.load(indices).stacked, streamed.load(indices).stacked));
}

TEST_CASE("keypoints follow the training augmentation, and strength 0 changes nothing") {
  Augmenter augment;
  const at::Tensor pixels = at::zeros({1, 64, 64, 3}, at::kByte);
  pixels.slice(1, 18, 22).slice(2, 40, 44).fill_(255);  // a dot at (42, 20)
  CHECK(at::allclose(augment(pixels, as_row(sample_jitter(RandomStream(0), 0))),
                     evaluation_input({pixels}).images, 0, 1e-5));
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const auto m = sample_jitter(RandomStream(seed), 1).input_from_output;
    const at::Tensor moved = augment(pixels, as_row({.input_from_output = m}))[0][0].contiguous();
    const Point found = centroid(cv::Mat(64, 64, CV_32F, moved.data_ptr()), 0) * (1.0 / 32) - Point{1, 1};
    const Point source{m[0] * found.x + m[1] * found.y + m[2], m[3] * found.x + m[4] * found.y + m[5]};
    CHECK(distance((source + Point{1, 1}) * 32, {42, 20}) < 0.2);
    CHECK(m[0] * m[4] - m[1] * m[3] > 0);  // a mirror would change the time
  }
}

TEST_CASE("the hardest negative is the likeliest answer that is clearly wrong") {
  const auto reader = new_reader("plain", {}, 3);
  const TrainSettings dpo = complete({.objective = "dpo", .pairs = {{Negatives::hardest, 200}, 64}});
  ImageFeed feed(some_clocks(64), reader->processor(), Framing::box, {}, 1000);
  const Schedule pool = pair_pool(feed, *reader, dpo);
  const Reference reference = score_pool(*reader, feed, pool, dpo, {});
  const auto batch = training_batches(feed, pair_schedule(pool, reference, dpo).schedule, 0, 64, 64)
                         .next()
                         .value_or(TrainingBatch{});
  Augmenter augment;
  const at::Tensor table =
      reader->encode(training_input(batch, augment, 0))->log_probs(at::arange(721).expand({64, -1}));
  const auto log_p = table.accessor<float, 2>();
  const auto answers = batch.answers.accessor<std::int64_t, 2>();
  for (std::int64_t i = 0; i < 64; ++i) {
    const auto is_wrong = [&](std::int64_t code) {
      return further_than(Answer::from_code(code), Answer::from_code(answers[i][0]), 200);
    };
    float best = -INFINITY;
    for (std::int64_t code = 0; code <= 720; ++code)
      best = is_wrong(code) ? std::max(best, log_p[i][code]) : best;
    CHECK(is_wrong(answers[i][1]));
    CHECK(log_p[i][answers[i][1]] > best - 1e-4);
  }
}

TEST_CASE("a preference arm and its control differ in the preference loss alone") {
  const auto reader = new_reader("tiny", {}, 0);
  const TrainSettings dpo = complete({.objective = "dpo", .pairs = {{Negatives::random}, 16}});
  ImageFeed feed(some_clocks(16), reader->processor(), Framing::box, {}, 1000);
  const Schedule pool = pair_pool(feed, *reader, dpo);
  const Schedule pairs = pair_schedule(pool, score_pool(*reader, feed, pool, dpo, {}), dpo).schedule;
  const auto batch = training_batches(feed, pairs, 0, 16, 16).next().value_or(TrainingBatch{});
  Augmenter augment;
  const auto policy = reader->encode(training_input(batch, augment, 0));
  const auto loss = [&](const char* objective, double auxiliary) {
    return objective_named(objective)
        .terms(*policy, batch, {{"beta", 0.25}, {"sft_weight", 1}, {"aux_weight", auxiliary}})[0]
        .item<double>();
  };
  const auto likelihood = policy->log_probs(batch.answers.narrow(1, 0, 1)).mean().item<double>();
  CHECK(std::abs(loss("further-sft", 0) + likelihood) < 1e-4);
  CHECK(std::abs(loss("further-sft", 1) - loss("sft", 0)) < 1e-4);
  CHECK(loss("further-sft", 1) > loss("further-sft", 0) + 1);
  for (const double auxiliary : {0, 1}) {
    // At a margin of 0, DPO's loss is ln 2 and IPO's is (1 / 2β)² = 4.
    CHECK(std::abs(loss("dpo", auxiliary) - loss("further-sft", auxiliary) - std::numbers::ln2) < 1e-3);
    CHECK(std::abs(loss("ipo", auxiliary) - loss("further-sft", auxiliary) - 4) < 1e-3);
  }
}

}  // namespace clocksmith
