#include "inference/finder.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "inference/model_folder.hpp"

namespace clocksmith {
namespace {

// Raise one with any change to what that finder finds.
constexpr int detr_logic = 1;
constexpr int dial_logic = 1;

HubCheckpoint open_detr(const std::string& model) {
  try {
    return HubCheckpoint(model);
  } catch (const InputError& error) {
    throw InputError(
        strf("the detector cannot be opened: {} Or pass --detector {}, or give a copy with --detector DIR.",
             error.what(), shipped_detector));
  }
}

}  // namespace

Finder open_finder(const std::string& model, const Compute& compute) {
  return is_own_model(model) ? dial_finder(model, compute) : detr_finder(open_detr(model), compute);
}

std::string finder_key(const std::string& model) {
  if (!is_own_model(model)) return Digest().add(open_detr(model).checksum()).add_value(detr_logic).text();
  return Digest()
      .add(load_model(model).checksum)
      .add(load_model(shipped_reader).checksum)
      .add_value(dial_logic)
      .text();
}

std::vector<Detection> without_overlaps(const std::vector<Detection>& ranked) {
  const auto holds_centre = [](const Box& outer, const Box& inner) {
    return std::abs(outer.x - inner.x + (outer.width - inner.width) / 2) < outer.width / 2 &&
           std::abs(outer.y - inner.y + (outer.height - inner.height) / 2) < outer.height / 2;
  };
  std::vector<Detection> kept;
  for (const Detection& next : ranked) {
    if (std::ranges::none_of(kept, [&](const Detection& earlier) {
          return holds_centre(earlier.box, next.box) || holds_centre(next.box, earlier.box);
        }))
      kept.push_back(next);
  }
  return kept;
}

}  // namespace clocksmith
