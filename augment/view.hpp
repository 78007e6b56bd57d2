#pragma once

#include <optional>
#include <string>
#include <vector>

#include <opencv2/core/mat.hpp>

#include "core/fields.hpp"
#include "core/geometry.hpp"

namespace clocksmith {

enum class Framing : std::uint8_t {
  box,        // the box and a margin, stretched to a square; the whole image where there is no box
  whole,      // the whole image, padded to a square
  locate,     // as `box`, in data whose boxes a detector has replaced
  automatic,  // as `box`, in data whose missing boxes a detector has filled in
  stretched   // the whole image, stretched to a square; no reader is shown this
};

inline const std::vector<std::string> framing_names{"box", "whole", "locate", "auto"};

inline const std::string& name_of(Framing framing) {
  return framing_names.at(static_cast<std::size_t>(framing));
}

inline bool uses_detector(Framing framing) {
  return framing == Framing::locate || framing == Framing::automatic;
}

inline bool uses_box(Framing framing) {
  return framing == Framing::box || uses_detector(framing);
}

Field view_field(std::optional<Framing>& view);

/// What a reader is shown of an image: a square of `size` pixels or, for 0, that part of the image as it is.
struct View {
  Framing framing = Framing::box;
  int size = 0;

  bool is_square() const { return size > 0; }
};

/// Which part of an image goes where in a view.
struct Crop {
  cv::Rect source;
  cv::Rect target;

  /// Keypoints move by this. The time does not change.
  Homography view_from_image() const;
};

Crop plan_crop(cv::Size image, const std::optional<Box>& box, View view);

/// Averages pixels where it shrinks.
cv::Mat resized(const cv::Mat& image, cv::Size target);

/// Cuts a view of `size` pixels. It has the image's channels.
cv::Mat cut_view(const cv::Mat& image, const Crop& crop, int size);

/// The view of an image file. It decodes no more of a JPEG than the view needs, and throws BadImage.
cv::Mat decode_view(std::string_view bytes, const std::optional<Box>& box, View view);

}  // namespace clocksmith
