#pragma once

#include <optional>
#include <string>
#include <vector>

#include <opencv2/core/mat.hpp>

#include "core/fields.hpp"
#include "core/geometry.hpp"

namespace clocksmith {

enum class Framing : std::uint8_t {
  box,   // the box and a margin, stretched to a square; the whole image where there is no box
  whole  // the whole image, padded to a square
};

inline const std::vector<std::string> framing_names{"box", "whole"};

Field view_field(std::optional<Framing>& view);

/// What a reader is shown of an image: a square of `size` pixels.
struct View {
  Framing framing = Framing::box;
  int size = 0;
};

/// Which part of an image goes where in a view.
struct Crop {
  cv::Rect source;
  cv::Rect target;

  /// Keypoints move by this. The time does not change.
  Homography view_from_image() const;
};

Crop plan_crop(cv::Size image, const std::optional<Box>& box, View view);

/// Cuts a view of `size` pixels, averaging pixels where it shrinks. It has the image's channels.
cv::Mat cut_view(const cv::Mat& image, const Crop& crop, int size);

}  // namespace clocksmith
