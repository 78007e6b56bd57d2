#include "models/time_decoder.hpp"

#include <numbers>

#include "core/answer.hpp"

namespace clocksmith {
namespace {

constexpr std::int64_t hour_tokens = 13;  // 12 o'clock is 0, and NO CLOCK is 12
constexpr double turn = 2 * std::numbers::pi;

// [2 * harmonics, 60]. Minute logits are sums of these waves, so neighbouring minutes learn together.
at::Tensor minute_waves(std::int64_t harmonics) {
  const at::Tensor phase =
      at::outer(at::arange(1, harmonics + 1, at::kDouble), at::arange(60, at::kDouble)) * (turn / 60);
  return at::cat({phase.cos(), phase.sin()}).to(at::kFloat);
}

}  // namespace

TimeDecoder::TimeDecoder(std::int64_t width, std::int64_t harmonics, at::Generator& generator)
    : hour_(register_module("hour", std::make_shared<Dense>(width, hour_tokens, generator))),
      context_(register_module("context", std::make_shared<Dense>(width, width, generator))),
      hour_embedding_(
          register_module("hour_embedding", std::make_shared<Dense>(hour_tokens, width, generator))),
      minute_(register_module("minute", std::make_shared<Dense>(width, 2 * harmonics, generator))),
      angles_(register_module("angles", std::make_shared<Dense>(width, 4, generator))),
      waves_(register_buffer("waves", minute_waves(harmonics))) {}

// hours: [batch or 1, k]. Returns [batch, k, 60].
at::Tensor TimeDecoder::minute_log_probs(const at::Tensor& state, const at::Tensor& hours) const {
  const at::Tensor one_hot = hours.unsqueeze(-1).eq(at::arange(hour_tokens, hours.options())).to(at::kFloat);
  const at::Tensor hidden = ((*context_)(state).unsqueeze(1) + (*hour_embedding_)(one_hot)).relu();
  return (*minute_)(hidden).matmul(waves_).log_softmax(-1);
}

at::Tensor TimeDecoder::log_probs(const at::Tensor& state, const at::Tensor& answers) const {
  const at::Tensor hours = answers.div(60, "floor");
  const at::Tensor minute =
      minute_log_probs(state, hours).gather(2, answers.remainder(60).unsqueeze(2)).squeeze(2);
  return (*hour_)(state).log_softmax(-1).gather(1, hours) + minute * answers.ne(Answer::no_clock_code);
}

Reader::Decoded TimeDecoder::decode(const at::Tensor& state) const {
  const at::Tensor hour = (*hour_)(state).log_softmax(-1);
  const at::Tensor minute =
      minute_log_probs(state, at::arange(12, state.options().dtype(at::kLong)).unsqueeze(0));
  const at::Tensor times = (hour.narrow(1, 0, 12).unsqueeze(2) + minute).exp();  // [batch, 12, 60]
  const at::Tensor no_clock = hour.narrow(1, 12, 1).exp();
  const at::Tensor best = times.flatten(1).argmax(1, true);
  // A time's confidence takes in the minutes that would count as the same answer.
  const at::Tensor near = times + times.roll(1, 2) + times.roll(-1, 2) + times.roll(2, 2) + times.roll(-2, 2);
  const at::Tensor declines = no_clock.gt(0.5);
  return {best.masked_fill(declines, Answer::no_clock_code).squeeze(1),
          at::where(declines, no_clock, near.flatten(1).gather(1, best)).squeeze(1)};
}

at::Tensor TimeDecoder::angle_loss(const at::Tensor& state, const at::Tensor& truths) const {
  const at::Tensor minutes = truths.to(at::kFloat).unsqueeze(1);
  const at::Tensor phase = at::cat({minutes * (turn / ClockTime::positions), minutes * (turn / 60)}, 1);
  const at::Tensor errors = ((*angles_)(state)-at::cat({phase.cos(), phase.sin()}, 1)).square().sum(1);
  return (errors * truths.ne(Answer::no_clock_code)).mean();
}

}  // namespace clocksmith
