#pragma once

#include <any>

#include <torch/nn/module.h>

#include "core/answer.hpp"
#include "core/geometry.hpp"
#include "models/options.hpp"
#include "models/safetensors.hpp"

namespace clocksmith {

/// An image of any size, as a reader that owns its preprocessing has prepared it.
struct Picture {
  at::Tensor tiles;  // uint8 [count, height, width, 3]
  std::int64_t rows = 0, columns = 0;
  Meridiem meridiem = Meridiem::unknown;  // of its label
};

/// What a reader is shown of a batch.
struct Sight {
  at::Tensor images;              // [batch, 3, size, size] RGB from 0 to 1, for a reader with an image size
  std::vector<Picture> pictures;  // for any other
  bool lesson = false;            // it is asked as in training
  std::uint64_t seed = 0;         // of its dropout
};

/// Points of the dial, whose places in the image teach a reader where the dial is.
inline constexpr std::array<Point, 5> dial_landmarks{{{0, 0}, {0, -0.8}, {0.8, 0}, {0, 0.8}, {-0.8, 0}}};

/// x and y of each landmark, with the image spanning [-1, 1]², and then 1. All are 0 where they are not
/// known.
using Landmarks = std::array<float, 2 * dial_landmarks.size() + 1>;

/// While one lives, operations keep the types that they are given.
class FullPrecision {
  c10::impl::ExcludeDispatchKeyGuard no_autocast_{c10::autocast_dispatch_keyset};
};

/// The parts of a model that may learn at rates of their own.
enum class Part : std::uint8_t { main, vision, projector };

/// A policy over answers. In tensors, an answer is its code: minutes since 12:00, or 720 for NO CLOCK.
class Reader : public torch::nn::Module {
 public:
  /// What the one pass over the images gave. Only the reader knows what it holds.
  struct State {
    at::Tensor features;
    std::any more;
  };
  struct Decoded {
    at::Tensor answers;      // [batch]
    at::Tensor confidences;  // [batch]
  };

  /// What make_reader needs to build this reader again.
  virtual Json config() const = 0;

  /// The side of its square images, or 0 if it takes pictures.
  virtual int image_size() const = 0;

  /// Whether half of its training images are to be mirrored, labels and all.
  virtual bool mirrors() const { return false; }

  /// From uint8 [height, width, 3]. It may be called from any thread.
  virtual Picture prepare(const at::Tensor& rgb) const { return {rgb.unsqueeze(0)}; }

  virtual State encode(const Sight& sight) = 0;

  /// log p(answer | image) as [batch, k], for answers of that shape.
  virtual at::Tensor log_probs(const State& state, const at::Tensor& answers) = 0;

  virtual Decoded decode(const State& state) = 0;

  /// Its best answers, for which it may take more than one look. `encode_sight` is `encode` in the caller's
  /// precision.
  using Encode = std::function<State(const Sight&)>;
  virtual Decoded answer(const Sight& sight, const Encode& encode_sight) {
    return decode(encode_sight(sight));
  }

  /// A scalar that SFT adds to the answers' negative log-probability. `truths` is [batch], and `landmarks`
  /// has a row of Landmarks for each.
  virtual at::Tensor own_loss(const State& state, const at::Tensor& truths, const at::Tensor& landmarks) = 0;

  /// All that training changes, sharing its memory.
  virtual NamedTensors weights() const;

  virtual Part part_of(const std::string& /*weight*/) const { return Part::main; }

  /// Takes those of the options that were given. With a seed, it also gets ready to be trained.
  virtual void configure(const ReaderOptions& /*options*/, std::optional<std::int64_t> /*training_seed*/) {}

  /// Moves it to where it will compute.
  virtual void place(at::Device device, bool /*bf16*/) { to(device); }

  /// PEFT's adapter_config.json if the weights are an adapter, and otherwise null.
  virtual Json adapter_config() const { return {}; }

  struct Cost {
    double bytes = 0;  // of the device's memory, at the most
    double flops = 0;  // of one look at one image, or 0 where a look is quick enough to be timed
  };

  /// A rough estimate, for so many examples in a pass.
  virtual Cost training_cost(std::int64_t examples, bool bf16) const;
};

}  // namespace clocksmith
