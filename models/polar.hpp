#pragma once

#include "models/reader.hpp"

namespace clocksmith {

Json tiny_config();
Json small_config();

/// A reader that finds the dial, unrolls it around its centre, and scores each direction as the hour hand's
/// and as the minute hand's. A hand looks the same at every angle there, so what is learned of one time
/// serves for all.
std::shared_ptr<Reader> make_polar_reader(const Json& config, std::int64_t seed);

}  // namespace clocksmith
