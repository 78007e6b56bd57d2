#pragma once

#include "models/pretrained/published.hpp"
#include "models/reader.hpp"

namespace clocksmith {

/// Whether it is a ResNet or a ViT.
bool is_encoder(const Published& model);

/// A pretrained encoder under a new projector and time decoder. An `image_size` of 0 is 224.
std::shared_ptr<Reader> new_encoder_reader(const Published& model, std::int64_t image_size,
                                           std::int64_t seed);

/// One of the shape that `weights` have. A saved reader needs the published model no longer.
std::shared_ptr<Reader> saved_encoder_reader(const Json& config, const NamedTensors& weights,
                                             const fs::path& file);

/// The encoder's own output, as [batch, places, channels].
at::Tensor encoder_features(Reader& reader, const at::Tensor& images);

}  // namespace clocksmith
