#pragma once

#include <opencv2/core/mat.hpp>

#include "render/wild/scene.hpp"

namespace clocksmith {

// Only integer arithmetic touches the pixels, so the results are the same on every processor.

/// Lights a picture that was drawn with four bytes a pixel. Returns RGB.
cv::Mat apply_lighting(const Lighting& lighting, const cv::Mat& drawn, const Homography& image_from_frame);

/// Blurs, shakes and sharpens in place, and adds noise. The whole frame would span `frame` pixels.
void apply_optics(const Damage& damage, cv::Mat& rgb, cv::Size2d frame, RandomStream random);

}  // namespace clocksmith
