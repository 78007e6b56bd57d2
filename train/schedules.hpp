#pragma once

#include "train/batches.hpp"
#include "train/settings.hpp"

namespace clocksmith {

/// Goes through `count` items again and again, in a new random order each time.
std::size_t item_at(const RandomStream& order, std::size_t count, std::int64_t position);

/// The feed's images with their truths, each use with its own augmentation. `purpose` keys the order and the
/// augmentation. They are mirrored and turned as the reader asks.
Schedule labelled_examples(const ImageFeed& feed, const Reader& reader, const TrainSettings& settings,
                           std::string_view purpose);

}  // namespace clocksmith
