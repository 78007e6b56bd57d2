#pragma once

#include "models/reader_type.hpp"

namespace clocksmith {

/// `oriented` is a polar reader that also finds the twelve, from the numerals and whatever else the dial
/// shows. It sums over where the twelve may be, so it reads turned and flipped clocks, and doubts those it
/// cannot place.
const ReaderType& oriented_readers();

}  // namespace clocksmith
