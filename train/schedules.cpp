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

// Where the dial's landmarks are in the augmented view.
Landmarks landmarks_in(const Pose& pose, const Label& label, View view, const Jitter& jitter, bool mirrored) {
  Homography input_from_output;
  std::ranges::copy(jitter.input_from_output, input_from_output.m.begin());
  const Homography output_from_dial =
      input_from_output.inverse() * Homography::scaling(2.0 / view.size, 2.0 / view.size, {-1, -1}) *
      plan_crop({pose.image_size, pose.image_size}, label.box, view).view_from_image() *
      pose.image_from_dial * Homography::scaling(mirrored ? -1 : 1, 1);
  Landmarks landmarks{};
  for (std::size_t i = 0; i < dial_landmarks.size(); ++i) {
    const Point p = output_from_dial(dial_landmarks[i]);
    landmarks[2 * i] = static_cast<float>(p.x);
    landmarks[2 * i + 1] = static_cast<float>(p.y);
  }
  landmarks.back() = 1;
  return landmarks;
}

Schedule labelled_examples(const ImageFeed& feed, const RandomStream& random, double strength) {
  return [&data = feed.data(), view = feed.view(), mirrors = feed.reader().mirrors(), strength,
          order = random.fork("order"), jitters = random.fork("jitter")](std::int64_t position) {
    const std::size_t image = item_at(order, data.size(), position);
    const RandomStream own = jitters.fork(static_cast<std::uint64_t>(position));
    const Label label = data.label(image);
    Example example{image, sample_jitter(own, strength), {label.truth.code()}};
    const bool mirrored = mirrors && own.fork("mirror").chance(0.5);
    if (mirrored) {
      mirror(example.jitter);
      if (const auto time = label.truth.time()) example.answers[0] = ClockTime(0, -time->index()).index();
    }
    if (const auto pose = view.size > 0 ? data.pose(image) : std::nullopt)
      example.landmarks = landmarks_in(*pose, label, view, example.jitter, mirrored);
    return example;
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

Schedule sft_schedule(const ImageFeed& feed, const TrainSettings& settings) {
  return labelled_examples(feed, stream_for(settings, "sft"), settings.augment);
}

Schedule pair_pool(const ImageFeed& feed, const TrainSettings& settings) {
  const Schedule examples = labelled_examples(feed, stream_for(settings, "pool"), settings.augment);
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

bool reference_decodes(const Reader& reader, const TrainSettings& settings) {
  return reader.image_size() > 0 || needs_own_answers(settings);
}

Reference score_pool(Reader& reader, ImageFeed& feed, const Schedule& pool, const TrainSettings& settings,
                     const Compute& compute) {
  const at::NoGradGuard no_gradients;
  reader.eval();
  const Augmenter augment(reader.image_size(), compute.device);
  const at::Tensor answers =
      at::empty({settings.pairs, Candidates::count}, at::TensorOptions(at::kLong).device(compute.device));
  const at::Tensor log_probs = at::empty_like(answers, at::kFloat);
  const bool decodes = reference_decodes(reader, settings);
  Progress progress("reference", settings.pairs);
  BatchStream batches(feed, pool, 0, settings.pairs, compute.reading_batch(reader));
  for (std::int64_t done = 0; const auto batch = batches.next(); done += batch->size()) {
    const Reader::State state = compute.encode(reader, batch->lesson(augment, 0));
    const at::Tensor own = decodes ? reader.decode(state).answers
                                   : at::full({batch->size()}, Answer::unparsed_code, answers.options());
    const at::Tensor codes = at::cat({batch->answers, own.unsqueeze(1)}, 1);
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
