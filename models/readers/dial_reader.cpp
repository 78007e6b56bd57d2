#include "models/readers/dial_reader.hpp"

#include <ATen/autocast_mode.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

// ATen's cache of cast weights is left off. A cast made without gradients would be reused by the next
// training pass and cut those weights off from their gradients, and CUDA graphs cannot replay it.
class Autocast {
 public:
  explicit Autocast(at::DeviceType type) : type_(type) {
    at::autocast::set_autocast_cache_enabled(false);
    at::autocast::set_autocast_dtype(type, at::kBFloat16);
    at::autocast::set_autocast_enabled(type, true);
  }
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast() { at::autocast::set_autocast_enabled(type_, false); }

 private:
  at::DeviceType type_;
};

}  // namespace

Decoded best_of(const at::Tensor& table) {
  const at::Tensor times = table.narrow(1, 0, ClockTime::positions).exp().unflatten(1, {12, 60});
  const at::Tensor no_clock = table.narrow(1, Answer::no_clock_code, 1).exp();
  const at::Tensor best = times.flatten(1).argmax(1, true);
  // A time's confidence takes in the minutes that would count as the same answer.
  const at::Tensor near = times + times.roll(1, 2) + times.roll(-1, 2) + times.roll(2, 2) + times.roll(-2, 2);
  const at::Tensor declines = no_clock.gt(0.5);
  return {best.masked_fill(declines, Answer::no_clock_code).squeeze(1),
          at::where(declines, no_clock, near.flatten(1).gather(1, best)).squeeze(1)};
}

Decoded DialDistribution::decode() {
  Decoded best = best_of(table());
  best.dials = dials();
  return best;
}

Json DialReader::configured(Json config, const ReaderOptions& options, bool for_training) {
  if (const std::int64_t size = config.at("image_size"); options.image_size.value_or(size) != size)
    throw InputError(strf("the image size is {}, but this reader's is fixed at {}. Leave it out.",
                          options.image_size.value_or(size), size));
  if (!(options.prompt + options.training_prompt).empty() || options.am_pm || options.answer_tokens)
    throw InputError(
        "prompts and their settings are for vision-language models, but the reader is not one. Leave them "
        "out.");
  if (options.min_pixels || options.max_pixels || !options.base.empty() || options.ignore_chat_template)
    throw InputError(
        "bounds on pixels, a base and chat templates are for vision-language models, but the reader is not "
        "one. "
        "Leave them out.");
  if (for_training && options.no_mirror) config["mirror"] = false;
  return config;
}

void DialReader::place(at::Device device, bool bf16) {
  to(device);
  bf16_ = bf16;
}

// Each weight has a gradient and two moments. Activations grow with the pixels and, roughly, the root of the
// size.
Reader::Cost DialReader::training_cost(const ProcessedImage& /*picture*/, bool bf16) const {
  double count = 0;
  for (const auto& entry : weights()) count += static_cast<double>(entry.second.numel());
  const double pixels = std::pow(config_.at("image_size").get<double>(), 2);
  return {16 * count, pixels * std::sqrt(count) * (bf16 ? 0.15 : 0.3), 4 * count};
}

std::unique_ptr<DialDistribution> DialReader::in_precision(const at::Tensor& images) {
  std::optional<Autocast> autocast;
  if (bf16_) autocast.emplace(images.device().type());
  return forward(images);
}

Decoded DialReader::answer(const ReaderInput& input) {
  const auto plain = in_precision(input.images);
  if (!mirrors()) return plain->decode();
  // In a mirror, t minutes past 12 look like t minutes to 12.
  const auto parts =
      in_precision(input.images.flip(3))->table().split_with_sizes({1, ClockTime::positions - 1, 1}, 1);
  Decoded best =
      best_of(((plain->table() + at::cat({parts[0], parts[1].flip(1), parts[2]}, 1)) / 2).log_softmax(1));
  best.dials = plain->dials();
  return best;
}

at::Tensor standardised(const at::Tensor& images) {
  const at::Tensor pixels = images.permute({0, 2, 3, 1}).contiguous();
  return at::layer_norm(pixels, pixels.sizes().slice(1), {}, {}, 1e-4).permute({0, 3, 1, 2});
}

}  // namespace clocksmith
