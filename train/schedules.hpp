#pragma once

#include "train/batches.hpp"
#include "train/settings.hpp"

namespace clocksmith {

/// Goes through `count` items again and again, in a new random order each time.
std::size_t item_at(const RandomStream& order, std::size_t count, std::int64_t position);

/// The feed's images with their truths, each use with its own augmentation.
Schedule sft_schedule(const ImageFeed& feed, const TrainSettings& settings);

/// The images and augmentations that pairs are built on, with every candidate answer but the model's own.
Schedule pair_pool(const ImageFeed& feed, const TrainSettings& settings);

/// The reference's verdict on each example of the pool. It does not depend on the kind of negatives.
struct Reference {
  at::Tensor answers;    // [pool, Candidates::count] codes
  at::Tensor log_probs;  // the same shape
};

/// Whether the reference gives its own answers. A language model's are slow, so it gives them only if they
/// are used.
bool reference_decodes(const Reader& reader, const TrainSettings& settings);

/// One pass of the frozen reader over the pool.
Reference score_pool(Reader& reader, ImageFeed& feed, const Schedule& pool, const TrainSettings& settings,
                     const Compute& compute);

struct PairSchedule {
  Schedule schedule;
  std::size_t pairs = 0;
  std::size_t dropped = 0;
  std::size_t own_errors = 0;
};

/// Chooses each example's rejected answer. Having no pair is an InputError.
PairSchedule pair_schedule(const Schedule& pool, const Reference& reference, const TrainSettings& settings);

}  // namespace clocksmith
