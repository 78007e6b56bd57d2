#include "augment/view.hpp"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "image/image.hpp"

namespace clocksmith {
namespace {

int rounded(double value) {
  return static_cast<int>(std::lround(value));
}

}  // namespace

Field view_field(std::optional<Framing>& view) {
  return {"view",
          "box crops to the data's own box, if any; auto also finds the clock where there is no box; locate "
          "always finds it; whole never crops",
          [&view](const Json& given) { view = static_cast<Framing>(choice_index(given, framing_names)); },
          [&view] { return view ? Json(name_of(*view)) : Json(); }};
}

Homography Crop::view_from_image() const {
  const double x = static_cast<double>(target.width) / source.width;
  const double y = static_cast<double>(target.height) / source.height;
  return Homography::scaling(x, y, {target.x - source.x * x, target.y - source.y * y});
}

Crop plan_crop(cv::Size image, const std::optional<Box>& box, View view) {
  const cv::Rect all({}, image);
  const auto onto_square = [&](const cv::Rect& source) {
    return Crop{source, {{}, view.size > 0 ? cv::Size(view.size, view.size) : source.size()}};
  };
  if (uses_box(view.framing) && box) {
    // Stretching the box to a square undoes most of the foreshortening of a clock seen from the side.
    constexpr double margin = 0.08;
    const cv::Point first(cvFloor(box->x - box->width * margin), cvFloor(box->y - box->height * margin));
    const cv::Point last(cvCeil(box->x + box->width * (1 + margin)),
                         cvCeil(box->y + box->height * (1 + margin)));
    if (const cv::Rect source = cv::Rect(first, last) & all; !source.empty()) return onto_square(source);
  }
  if (view.framing == Framing::stretched || view.size == 0) return onto_square(all);
  const double scale = static_cast<double>(view.size) / std::max(image.width, image.height);
  const cv::Size fitted(std::max(1, rounded(image.width * scale)),
                        std::max(1, rounded(image.height * scale)));
  return {all, {{(view.size - fitted.width) / 2, (view.size - fitted.height) / 2}, fitted}};
}

cv::Mat resized(const cv::Mat& image, cv::Size target) {
  // Area averaging is quick only by whole factors. So interpolate to the nearest whole multiple of the
  // target, which changes the scale too little to alias, and average from there.
  const auto multiple = [](int from, int to) { return to * std::max(1, rounded(1.0 * from / to + 0.2)); };
  cv::Mat view;
  cv::resize(image, view, {multiple(image.cols, target.width), multiple(image.rows, target.height)}, 0, 0,
             cv::INTER_LINEAR);
  if (view.size() != target) cv::resize(view, view, target, 0, 0, cv::INTER_AREA);
  return view;
}

cv::Mat cut_view(const cv::Mat& image, const Crop& crop, int size) {
  const cv::Size target = crop.target.size();
  cv::Mat view = resized(image(crop.source), target);
  if (size == 0 || target == cv::Size(size, size)) return view;

  // Each bar of padding takes the mean colour of the eighth of the picture beside it.
  cv::Mat padded(size, size, view.type());
  const bool wide = target.width == size;
  const int start = wide ? crop.target.y : crop.target.x;
  const int length = wide ? target.height : target.width;
  const int strip = std::max(1, length / 8);
  const auto band = [&](const cv::Mat& of, int from, int to) {
    return wide ? of.rowRange(from, to) : of.colRange(from, to);
  };
  band(padded, 0, start).setTo(cv::mean(band(view, 0, strip)));
  band(padded, start + length, size).setTo(cv::mean(band(view, length - strip, length)));
  view.copyTo(padded(crop.target));
  return padded;
}

cv::Mat decode_view(std::string_view bytes, const std::optional<Box>& box, View view) {
  if (!is_jpeg(bytes)) {
    const cv::Mat image = decode_image(bytes);
    return cut_view(image, plan_crop(image.size(), box, view), view.size);
  }
  Crop crop = plan_crop(upright_size(bytes), box, view);
  int reduction = 8;
  while (reduction > 1 && (crop.source.width < crop.target.width * reduction ||
                           crop.source.height < crop.target.height * reduction)) {
    reduction /= 2;
  }
  const cv::Mat image = decode_reduced(bytes, reduction);
  const cv::Point round_off(reduction / 2, reduction / 2);
  const auto reduced = [&](cv::Point p) { return cv::Point(p.x / reduction, p.y / reduction); };
  crop.source = cv::Rect(reduced(crop.source.tl() + round_off), reduced(crop.source.br() + round_off)) &
                cv::Rect({}, image.size());
  return cut_view(image, crop, view.size);
}

}  // namespace clocksmith
