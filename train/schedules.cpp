#include "train/schedules.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

RandomStream stream_for(const TrainSettings& settings, std::string_view purpose) {
  return RandomStream(static_cast<std::uint64_t>(settings.seed)).fork(purpose);
}

Schedule labelled_examples(const DatasetPtr& data, const RandomStream& random, double strength) {
  return [=, order = random.fork("order"), jitters = random.fork("jitter")](std::int64_t position) {
    const std::size_t image = item_at(order, data->size(), position);
    return Example{image,
                   sample_jitter(jitters.fork(static_cast<std::uint64_t>(position)), strength),
                   {data->label(image).truth.code()}};
  };
}

struct ChosenPair {
  std::int64_t position;  // in the pool
  std::int64_t rejected;
  std::array<float, 2> reference;
};

}  // namespace

std::size_t item_at(const RandomStream& order, std::size_t count, std::int64_t position) {
  const auto at = static_cast<std::uint64_t>(position);
  return shuffled(order.fork(at / count), count, at % count);
}

Schedule sft_schedule(const DatasetPtr& data, const TrainSettings& settings) {
  return labelled_examples(data, stream_for(settings, "sft"), settings.augment);
}

Schedule pair_pool(const DatasetPtr& data, const TrainSettings& settings) {
  const Schedule examples = labelled_examples(data, stream_for(settings, "pool"), settings.augment);
  return
      [examples, rules = settings.rules, random = stream_for(settings, "negatives")](std::int64_t position) {
        Example example = examples(position);
        const Candidates candidates = make_candidates(Answer::from_code(example.answers[0]), {}, rules,
                                                      random.fork(static_cast<std::uint64_t>(position)));
        static_assert(Example::most_answers == Candidates::own);
        for (std::size_t i = 0; i < example.answers.size(); ++i)
          example.answers[i] = candidates.answers[i].code();
        return example;
      };
}

Reference score_pool(Reader& reader, ImageFeed& feed, const Schedule& pool, const TrainSettings& settings,
                     const Compute& compute) {
  const at::NoGradGuard no_gradients;
  reader.eval();
  const Augmenter augment(reader.image_size(), compute.device);
  const at::Tensor answers =
      at::empty({settings.pairs, Candidates::count}, at::TensorOptions(at::kLong).device(compute.device));
  const at::Tensor log_probs = at::empty_like(answers, at::kFloat);
  Progress progress("reference", settings.pairs);
  // A GPU has no graph here, so it takes large batches to keep it busy.
  BatchStream batches(
      feed, pool, 0, settings.pairs,
      compute.device.is_cuda() ? std::max<std::int64_t>(settings.batch, 1024) : settings.batch);
  for (std::int64_t done = 0; const auto batch = batches.next(); done += batch->size()) {
    const at::Tensor state = compute.encode(reader, augment(batch->pixels, batch->jitters));
    const at::Tensor codes = at::cat({batch->answers, reader.decode(state).answers.unsqueeze(1)}, 1);
    answers.narrow(0, done, batch->size()).copy_(codes);
    log_probs.narrow(0, done, batch->size()).copy_(reader.log_probs(state, codes.clamp_min(0)));
    progress.advance(batch->size());
  }
  return {answers.cpu(), log_probs.cpu()};
}

PairSchedule pair_schedule(const Schedule& pool, const Reference& reference, const TrainSettings& settings) {
  const auto answers = reference.answers.accessor<std::int64_t, 2>();
  const auto log_probs = reference.log_probs.accessor<float, 2>();
  PairSchedule result;
  const auto pairs = std::make_shared<std::vector<ChosenPair>>();
  for (std::int64_t i = 0; i < answers.size(0); ++i) {
    Candidates candidates;
    for (std::uint8_t slot = 0; slot < Candidates::count; ++slot)
      candidates.answers[slot] = Answer::from_code(answers[i][slot]);
    const auto gives_pair = [&](Negatives kind) {
      PairRules rules = settings.rules;
      rules.kind = kind;
      return choose_rejected(candidates, rules).has_value();
    };
    const auto slot = choose_rejected(candidates, settings.rules);
    if (!slot || !std::ranges::all_of(settings.match, gives_pair)) {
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
             result.dropped, negatives_names[static_cast<std::size_t>(settings.rules.kind)]));
  }
  result.schedule = [pool, pairs, order = stream_for(settings, "pairs")](std::int64_t position) {
    const ChosenPair& pair = (*pairs)[item_at(order, pairs->size(), position)];
    Example example = pool(pair.position);
    example.answers[1] = pair.rejected;
    example.reference = pair.reference;
    return example;
  };
  return result;
}

}  // namespace clocksmith
