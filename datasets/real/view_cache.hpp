#pragma once

#include "augment/view.hpp"
#include "core/files.hpp"

namespace clocksmith {

/// Views of large photos on disk, keyed by content, so that each photo is decoded once for all runs. An entry
/// that is damaged, or cannot be written, only costs a decoding.
class CachedView {
 public:
  CachedView(std::uint64_t image_checksum, const std::optional<Box>& box, View view);

  /// Empty if it is not cached.
  cv::Mat load() const;
  void store(const cv::Mat& rgb) const;

 private:
  fs::path path_;
  int size_;
};

}  // namespace clocksmith
