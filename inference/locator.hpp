#pragma once

#include "core/records.hpp"
#include "datasets/splits/splits.hpp"
#include "inference/finder.hpp"

namespace clocksmith {

Field detector_field(std::string& detector);

// In all of these, an empty `detector` stands for the view's own: DETR for `locate`, and the shipped one for
// `auto`.

/// A hash of all that decides what a detector finds.
std::string detector_key(Framing view, const std::string& detector);

/// Data as a view shows it.
struct LocatedData {
  DatasetPtr data;
  Framing view = Framing::box;
  std::vector<std::optional<Detection>> detections;  // of the images that were searched, if any was
  bool trained_on_coco = false;                      // the detector

  /// In how many images no clock was found.
  std::size_t misses() const;

  /// Under `auto`, those images get the answer NO CLOCK, and the others' confidences take in the finder's
  /// doubt. Under `locate` all keep what was read.
  void weigh(std::vector<Prediction>& predictions) const;

  /// The view's name and, if it has a detector, the misses and whether that may have been trained on the
  /// images.
  Json description() const;
};

/// Whether `auto` would search any of its images: those that are photos and have no box.
bool lacks_boxes(const Dataset& data);

/// The data with the box of the most prominent clock in each image that the view searches. Detections are
/// cached by the content of the image and of the detector.
LocatedData located(const DatasetPtr& data, Framing view, const std::string& detector,
                    const Compute& compute);

/// The same with an image once for each clock in it.
LocatedData each_clock(const DatasetPtr& data, Framing view, const std::string& detector,
                       const Compute& compute);

/// `located` for the parts that training looks at. Rendered clocks keep their exact boxes.
Splits located(Splits splits, Framing view, const std::string& detector, const Compute& compute);

}  // namespace clocksmith
