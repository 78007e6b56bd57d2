#pragma once

#include "core/records.hpp"
#include "inference/image_feed.hpp"
#include "models/reader.hpp"

namespace clocksmith {

/// From one of Decoded's dials, on the CPU, to pixels of the image that was cropped.
Homography image_from_dial(const at::Tensor& dial, const Crop& crop, View view);

/// The reader's answer for each image of the feed, in order. It moves the reader to the compute device.
/// With `beyond`, each is instead its likeliest answer that is over so many minutes from the label, with no
/// confidence. `dials` gets Decoded's on the CPU, if the reader has any.
std::vector<Prediction> predict(Reader& reader, ImageFeed& feed, const Compute& compute,
                                std::optional<std::int64_t> beyond = {}, at::Tensor* dials = nullptr);

}  // namespace clocksmith
