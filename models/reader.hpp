#pragma once

#include <torch/nn/module.h>

#include "core/answer.hpp"
#include "core/geometry.hpp"
#include "models/image_processor.hpp"
#include "models/nn/safetensors.hpp"
#include "models/options.hpp"

namespace clocksmith {

/// A batch as a reader takes it.
struct ReaderInput {
  at::Tensor images;                     // [batch, 3, size, size] RGB from 0 to 1, from stacked images
  std::vector<ProcessedImage> separate;  // or the images one by one
  bool training = false;                 // a language model is given its training prompt
  std::uint64_t seed = 0;                // of dropout
};

/// The input for evaluation, which has no augmentation.
ReaderInput evaluation_input(const ImageBatch& batch);

/// Points of the dial, whose places in the image teach a reader where the dial is.
inline constexpr std::array<Point, 5> dial_landmarks{{{0, 0}, {0, -0.8}, {0.8, 0}, {0, 0.8}, {-0.8, 0}}};

/// x and y of each landmark, with the image spanning [-1, 1]², and then 1. All are 0 where they are not
/// known.
using Landmarks = std::array<float, 2 * dial_landmarks.size() + 1>;

/// While one lives, operations keep the types that they are given.
class FullPrecision {
  c10::impl::ExcludeDispatchKeyGuard no_autocast_{c10::autocast_dispatch_keyset};
};

// In tensors, an answer is its code: minutes since 12:00, or 720 for NO CLOCK.

struct Decoded {
  at::Tensor answers;            // [batch]
  at::Tensor confidences;        // [batch]
  std::vector<Meridiem> halves;  // from a reader that can say AM or PM

  /// From a reader that finds the dial: its map to the image, which spans [-1, 1]², as [batch, 3, 3].
  at::Tensor dials;
};

/// p(answer | image) for each image of a batch, from one pass over the images. Its reader must outlive it.
class AnswerDistribution {
 public:
  virtual ~AnswerDistribution() = default;

  /// log p as [batch, k], for answers of that shape.
  virtual at::Tensor log_probs(const at::Tensor& answers) = 0;

  /// log p of every answer, as [batch, 721].
  virtual at::Tensor table() = 0;

  /// How many tokens each answer takes, in the shape of `answers`. One that is not written out counts as one.
  virtual at::Tensor lengths(const at::Tensor& answers) { return at::ones_like(answers); }

  virtual Decoded decode() = 0;

  /// The likeliest of the answers that are over so many minutes from `truths`. NO CLOCK is far from any time.
  at::Tensor likeliest_beyond(const at::Tensor& truths, std::int64_t minutes);

  /// A scalar that SFT adds to the answers' negative log-probability. `truths` is [batch], and `landmarks`
  /// has a row of Landmarks for each.
  virtual at::Tensor auxiliary_loss(const at::Tensor& /*truths*/, const at::Tensor& landmarks) {
    return landmarks.new_zeros({});
  }
};

/// A policy over answers.
class Reader : public torch::nn::Module {
 public:
  /// What it takes to build this reader again.
  virtual Json config() const = 0;

  virtual std::shared_ptr<const ImageProcessor> processor() const = 0;

  /// Whether half of its training images are to be mirrored.
  virtual bool mirrors() const { return false; }

  /// The share of its training images that are to be turned by any angle. A reader with such a share finds
  /// the twelve, so for it a mirror image shows the same time as the clock. For others, t becomes 720 - t.
  virtual std::optional<double> turned_share() const { return std::nullopt; }

  virtual std::unique_ptr<AnswerDistribution> encode(const ReaderInput& input) = 0;

  /// Its best answers, for which it may take more than one pass.
  virtual Decoded answer(const ReaderInput& input) { return encode(input)->decode(); }

  /// Takes those of the options that were given into its config.
  virtual void configure(const ReaderOptions& options, bool for_training) = 0;

  /// Makes whatever weights only training needs, once it is configured for that.
  virtual void start_training(std::int64_t /*seed*/) {}

  /// Whether it has weights of that part to train, or will have.
  virtual bool trains(Part part) const;

  /// Stops that part's weights from learning, so that no gradient is taken for them.
  virtual void freeze(Part part);

  /// Lets it keep so many bytes of what its frozen parts made of images, which will be shown again.
  virtual void cache_frozen_outputs(std::size_t /*bytes*/) {}

  /// Moves it to where it will compute, and sets its precision. Trainable weights stay in fp32.
  virtual void place(at::Device device, bool bf16) = 0;

  /// All that training changes, sharing its memory.
  virtual NamedTensors weights() const;
  virtual Part part_of(const std::string& /*weight*/) const { return Part::main; }

  /// What a finished model's file holds.
  virtual NamedTensors exported_weights() const { return weights(); }

  /// The config, with any hints for finding its base, which do not decide its answers.
  virtual Json saved_config() const { return config(); }

  /// PEFT's adapter_config.json if the weights are an adapter, and otherwise null.
  virtual Json adapter_config() const { return {}; }

  struct Cost {
    double fixed_bytes = 0;           // of the device's memory
    double bytes_each = 0;            // and more for each example in a pass
    double saved_bytes = 0;           // of the trained weights
    std::optional<double> flops;      // of reading one image, where that is too slow to be timed
    std::int64_t least_examples = 1;  // in a pass
    double training_factor = 4;       // the time of training on an image, against that of reading it
    double head_factor = 0;           // the same for a VLM's hands head alone

    double bytes(std::int64_t examples) const {
      return fixed_bytes + static_cast<double>(examples) * bytes_each;
    }
  };

  /// A rough estimate, for images like `picture`. A reader of stacked images ignores that.
  virtual Cost training_cost(const ProcessedImage& picture, bool bf16) const = 0;
};

}  // namespace clocksmith
