#include "train/pairs.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "datasets/subset.hpp"
#include "train/schedules.hpp"

namespace clocksmith {
namespace {

struct ChosenPair {
  std::int64_t position;  // in the pool
  std::int64_t rejected;
  std::array<float, 2> reference;
};

// A language model's own answers are slow, so it gives them only if they are used.
bool reference_decodes(const TrainSettings& settings) {
  return !settings.reader.generates_text || settings.pairs.needs_own_answers();
}

// Pairs use a random part of a large set. Feeding only that part lets it stay on the device.
ImageFeed pool_feed(const RunInputs& run, std::int64_t reads) {
  const auto pool_size = static_cast<std::size_t>(run.settings.pairs.images);
  const DatasetPtr images = pool_size < run.data->size()
                                ? sample(run.data, pool_size, run.settings.stream("pool images"))
                                : run.data;
  return {images, run.reader.processor(), run.settings.view, run.compute, static_cast<std::size_t>(reads)};
}

Reference reference_for(const RunInputs& run, ImageFeed& feed) {
  if (fs::exists(run.reference_file)) {
    const TensorFile saved =
        load_tensors(run.reference_file, "Remove it and repeat the command, which makes it again");
    return {saved.tensors.at("answers"), saved.tensors.at("log_probs")};
  }
  Reference reference =
      score_pool(run.reader, feed, pair_pool(feed, run.reader, run.settings), run.settings, run.compute);
  save_tensors(run.reference_file, {{{"answers", reference.answers}, {"log_probs", reference.log_probs}}});
  return reference;
}

}  // namespace

Schedule pair_pool(const ImageFeed& feed, const Reader& reader, const TrainSettings& settings) {
  const Schedule examples = labelled_examples(feed, reader, settings, "pool");
  return
      [examples, rules = settings.pairs.rules, random = settings.stream("negatives")](std::int64_t position) {
        Example example = examples(position);
        const Candidates candidates = make_candidates(Answer::from_code(example.answers[0]), {}, rules,
                                                      random.fork(static_cast<std::uint64_t>(position)));
        static_assert(Example::most_answers == Candidates::own);
        for (std::size_t i = 0; i < example.answers.size(); ++i)
          example.answers[i] = candidates.answers[i].code();
        return example;
      };
}

std::string reference_settings(const TrainSettings& settings) {
  Json deciding{settings.seed, settings.optimisation.augment, settings.pairs.images,
                settings.pairs.rules.drop_within, reference_decodes(settings)};
  if (settings.pairs.needs_hardest()) deciding.push_back(settings.pairs.rules.hardest_beyond());
  return json_text(deciding);
}

Reference score_pool(Reader& reader, ImageFeed& feed, const Schedule& pool, const TrainSettings& settings,
                     const Compute& compute) {
  const at::NoGradGuard no_gradients;
  reader.place(compute.device, compute.bf16);
  reader.eval();
  Augmenter augment;
  const std::int64_t count = settings.pairs.images;
  const bool hardest = settings.pairs.needs_hardest();
  const at::Tensor answers = at::empty({count, hardest ? Candidates::count : Candidates::hardest},
                                       at::TensorOptions(at::kLong).device(compute.device));
  const at::Tensor log_probs = at::empty_like(answers, at::kFloat);
  const bool decodes = reference_decodes(settings);
  Progress progress("reference", count);
  auto batches = training_batches(feed, pool, 0, count, feed.inference_batch());
  const auto score = [&](const TrainingBatch& batch, std::int64_t done) {
    const auto policy = reader.encode(training_input(batch, augment, 0));
    const at::Tensor own = decodes ? policy->decode().answers
                                   : at::full({batch.size()}, Answer::unparsed_code, answers.options());
    std::vector columns{batch.answers, own.unsqueeze(1)};
    if (hardest)
      columns.push_back(
          policy->likeliest_beyond(batch.answers.select(1, 0), settings.pairs.rules.hardest_beyond())
              .unsqueeze(1));
    const at::Tensor codes = at::cat(columns, 1);
    answers.narrow(0, done, batch.size()).copy_(codes);
    log_probs.narrow(0, done, batch.size()).copy_(policy->log_probs(codes.clamp_min(0)));
    progress.advance(batch.size());
  };
  for (std::int64_t done = 0; const auto batch = batches.next(); done += batch->size()) {
    for (std::int64_t first = 0, last = 0; first < batch->size(); first = last) {
      last = feed.end_of_inference_pass(batch->images, first);
      score(batch->slice(first, last), done + first);
    }
  }
  return {answers.cpu(), log_probs.cpu()};
}

PairSchedule pair_schedule(const Schedule& pool, const Reference& reference, const TrainSettings& settings) {
  const auto answers = reference.answers.accessor<std::int64_t, 2>();
  const auto log_probs = reference.log_probs.accessor<float, 2>();
  const RandomStream kinds = settings.stream("mix");
  PairSchedule result;
  const auto pairs = std::make_shared<std::vector<ChosenPair>>();
  for (std::int64_t i = 0; i < answers.size(0); ++i) {
    Candidates candidates;
    for (std::int64_t slot = 0; slot < answers.size(1); ++slot)
      candidates.answers.at(static_cast<std::size_t>(slot)) = Answer::from_code(answers[i][slot]);
    const RandomStream random = kinds.fork(static_cast<std::uint64_t>(i));
    const auto gives_pair = [&](const NegativeMix& negatives) {
      PairRules rules = settings.pairs.rules;
      rules.negatives = negatives;
      return choose_rejected(candidates, rules, random).has_value();
    };
    const auto slot = choose_rejected(candidates, settings.pairs.rules, random);
    if (!slot || !std::ranges::all_of(settings.pairs.match, gives_pair)) {
      ++result.dropped;
      continue;
    }
    pairs->push_back({i, answers[i][*slot], {log_probs[i][Candidates::truth], log_probs[i][*slot]}});
    if (*slot == Candidates::own) ++result.own_errors;
  }
  result.pairs = pairs->size();
  if (pairs->empty()) {
    throw InputError(
        strf("none of {} images gave a pair with {} negatives. Raise --pairs, lower --drop-within, or choose "
             "other negatives.",
             result.dropped, settings.pairs.rules.negatives.name()));
  }
  result.schedule = [pool, pairs, order = settings.stream("pairs")](std::int64_t position) {
    const ChosenPair& pair = (*pairs)[item_at(order, pairs->size(), position)];
    Example example = pool(pair.position);
    example.answers[1] = pair.rejected;
    example.reference = pair.reference;
    return example;
  };
  return result;
}

void make_reference(const RunInputs& run) {
  ImageFeed feed = pool_feed(run, run.settings.pairs.images);
  reference_for(run, feed);
}

Prepared prepare_pairs(const RunInputs& run) {
  const Stopwatch watch;
  const TrainSettings& settings = run.settings;
  ImageFeed feed = pool_feed(run, settings.optimisation.samples + settings.pairs.images);
  const PairSchedule chosen =
      pair_schedule(pair_pool(feed, run.reader, settings), reference_for(run, feed), settings);
  RunRecord::Pairs counts{static_cast<std::int64_t>(chosen.pairs), static_cast<std::int64_t>(chosen.dropped),
                          watch.seconds()};
  if (settings.objective->role() == Role::preference) {
    const double own = static_cast<double>(chosen.own_errors) / static_cast<double>(chosen.pairs);
    counts.own_error_share = own;
    log_info(strf("{} pairs, {:.0f}% of them the model's own errors; {} dropped.", chosen.pairs, 100 * own,
                  chosen.dropped));
  }
  return {std::move(feed), chosen.schedule, counts};
}

}  // namespace clocksmith
