#pragma once

#include <functional>

#include <opencv2/core/mat.hpp>

#include "core/geometry.hpp"
#include "inference/compute.hpp"
#include "models/nn/hub_checkpoint.hpp"

namespace clocksmith {

/// A clock that was found in an image.
struct Detection {
  Box box;          // in pixels of the upright image. It is empty where no clock was found
  float score = 0;  // how sure the finder is of a clock, from 0 to 1
};

/// The clocks of a picture, with the most prominent first. Where there is none, it gives one empty box.
using Finder = std::function<std::vector<Detection>(const cv::Mat& rgb)>;

/// For a DETR model, or a detector that `train` made.
Finder open_finder(const std::string& model, const Compute& compute);

/// A hash of all that decides what that finds.
std::string finder_key(const std::string& model);

/// Keeps each detection unless its centre is inside an earlier one, or the reverse.
std::vector<Detection> without_overlaps(const std::vector<Detection>& ranked);

/// A published DETR model.
Finder detr_finder(const HubCheckpoint& checkpoint, const Compute& compute);

/// A dial detector that `train` made. The shipped reader confirms its candidates, and corrects their boxes.
Finder dial_finder(const std::string& model, const Compute& compute);

}  // namespace clocksmith
