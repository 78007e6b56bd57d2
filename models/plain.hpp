#pragma once

#include "models/reader.hpp"

namespace clocksmith {

Json plain_config();

/// A reader with no geometry built in: a convolutional encoder, a projector and a time decoder.
std::shared_ptr<Reader> make_plain_reader(const Json& config, std::int64_t seed);

}  // namespace clocksmith
