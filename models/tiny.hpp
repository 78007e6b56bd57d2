#pragma once

#include "models/reader.hpp"

namespace clocksmith {

/// The built-in reader: a convolutional encoder, a projector and a time decoder. Keys that `config` leaves
/// out take their defaults.
std::shared_ptr<Reader> make_tiny_reader(const Json& config, std::int64_t seed);

}  // namespace clocksmith
