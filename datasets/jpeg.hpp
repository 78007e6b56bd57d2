#pragma once

#include <string>
#include <string_view>

#include <opencv2/core/mat.hpp>

namespace clocksmith {

/// `image` is RGB, with or without a fourth byte that is ignored.
std::string encode_jpeg(const cv::Mat& image, int quality);

/// The size as stored, before any EXIF rotation. Like decode_jpeg, it throws BadImage.
cv::Size jpeg_size(std::string_view bytes);

/// Decodes to RGB at 1 / `reduction` of the size, rounded up. The reduction is 1, 2, 4 or 8.
cv::Mat decode_jpeg(std::string_view bytes, int reduction);

}  // namespace clocksmith
