#pragma once

#include "train/objectives/objective.hpp"

namespace clocksmith {

inline constexpr std::string_view reference_name = "reference.safetensors";

/// The images and augmentations that pairs are built on, with every candidate answer but the model's own.
Schedule pair_pool(const ImageFeed& feed, const Reader& reader, const TrainSettings& settings);

/// The reference's answer to each example of the pool, and its log-probabilities of all candidates. All
/// kinds of negatives choose among these.
struct Reference {
  at::Tensor answers;    // [pool, candidates] codes. The hardest are there only if they are needed
  at::Tensor log_probs;  // the same shape
};

/// The settings that decide a reference pass, as text. Runs with one parent, the same data and the same text
/// may share one.
std::string reference_settings(const TrainSettings& settings);

/// One pass of the frozen reader over the pool. It moves the reader to the compute device.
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

/// Only makes the run's reference file.
void make_reference(const RunInputs& run);

/// Makes or reads the reference file, and chooses the pairs.
Prepared prepare_pairs(const RunInputs& run);

}  // namespace clocksmith
