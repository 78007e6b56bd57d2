#include "models/dial_reader.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

Reader::Decoded best_of(const at::Tensor& table) {
  const at::Tensor times = table.narrow(1, 0, ClockTime::positions).exp().unflatten(1, {12, 60});
  const at::Tensor no_clock = table.narrow(1, Answer::no_clock_code, 1).exp();
  const at::Tensor best = times.flatten(1).argmax(1, true);
  // A time's confidence takes in the minutes that would count as the same answer.
  const at::Tensor near = times + times.roll(1, 2) + times.roll(-1, 2) + times.roll(2, 2) + times.roll(-2, 2);
  const at::Tensor declines = no_clock.gt(0.5);
  return {best.masked_fill(declines, Answer::no_clock_code).squeeze(1),
          at::where(declines, no_clock, near.flatten(1).gather(1, best)).squeeze(1)};
}

}  // namespace

void DialReader::configure(const ReaderOptions& options, std::optional<std::int64_t> training_seed) {
  if (options.image_size > 0 && options.image_size != image_size())
    throw InputError(strf("the image size is {}, but this reader's is fixed at {}. Leave it out.",
                          options.image_size, image_size()));
  if (!(options.prompt + options.training_prompt).empty() || options.am_pm || options.answer_tokens > 0)
    throw InputError(
        "prompts and their settings are for vision-language models, but the reader is not one. Leave them "
        "out.");
  if (training_seed && options.no_mirror) config_["mirror"] = false;
}

Reader::Decoded DialReader::decode(const State& state) {
  return best_of(table(state));
}

Reader::Decoded DialReader::answer(const Sight& sight, const Encode& encode_sight) {
  const at::Tensor plain = table(encode_sight(sight));
  if (!mirrors()) return best_of(plain);
  // In a mirror, t minutes past 12 look like t minutes to 12.
  const auto parts =
      table(encode_sight({sight.images.flip(3)})).split_with_sizes({1, ClockTime::positions - 1, 1}, 1);
  return best_of(((plain + at::cat({parts[0], parts[1].flip(1), parts[2]}, 1)) / 2).log_softmax(1));
}

at::Tensor standardised(const at::Tensor& images) {
  const at::Tensor pixels = images.permute({0, 2, 3, 1}).contiguous();
  return at::layer_norm(pixels, pixels.sizes().slice(1), {}, {}, 1e-4).permute({0, 3, 1, 2});
}

}  // namespace clocksmith
