#include "image/markup.hpp"

#include <opencv2/imgproc.hpp>

#include "core/text.hpp"
#include "image/image.hpp"
#include "image/jpeg.hpp"

namespace clocksmith {
namespace {

// The hour hand is red and the minute hand blue. A green dot marks the twelve.
void draw_reading(cv::Mat& rgb, const Homography& image_from_dial, ClockTime time) {
  constexpr int bits = 4;
  const auto place = [&](Degrees angle, double radius) {
    const Point p = image_from_dial(direction(angle) * radius);
    return cv::Point(cvRound((p.x - 0.5) * (1 << bits)), cvRound((p.y - 0.5) * (1 << bits)));
  };
  const int width = std::clamp(cvRound(length(image_from_dial({0, 1}) - image_from_dial({})) / 25), 1, 100);
  for (const bool outline : {true, false}) {
    const auto stroke = [&](cv::Point from, cv::Point to, const cv::Scalar& colour, int thickness) {
      cv::line(rgb, from, to, outline ? cv::Scalar::all(255) : colour,
               thickness + (outline ? 1 + width / 2 : 0), cv::LINE_AA, bits);
    };
    stroke(place({0}, 1.05), place({0}, 1.05), {0, 170, 60}, 4 * width);
    stroke(place({0}, 0), place(time.hour_hand(), 0.55), {230, 30, 30}, width + (width + 1) / 2);
    stroke(place({0}, 0), place(time.minute_hand(), 0.88), {20, 90, 255}, width);
  }
}

void draw_label(cv::Mat& rgb, const std::optional<Box>& box, const Prediction& reading) {
  const cv::Scalar yellow(255, 214, 0);
  const double scale = std::max(0.35, std::max(rgb.cols, rgb.rows) / 900.0);
  const int line = std::max(1, cvRound(2 * scale));
  const cv::Rect around = box ? cv::Rect(cv::Rect2f(box->x, box->y, box->width, box->height)) : cv::Rect();
  if (box) cv::rectangle(rgb, around, yellow, line);

  const std::string text = strf(
      "{} ({:.2f})", reading.answer.is_unparsed() ? "no answer" : reading.answer.text(), reading.confidence);
  int baseline = 0;
  cv::Size label = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, scale, line, &baseline);
  label += cv::Size(baseline, 2 * baseline);
  const cv::Point corner(
      std::max(0, std::min(around.x, rgb.cols - label.width)),
      around.y >= label.height ? around.y - label.height : std::min(around.br().y, rgb.rows - label.height));
  cv::rectangle(rgb, cv::Rect(corner, label), yellow, cv::FILLED);
  cv::putText(rgb, text, corner + cv::Point(baseline / 2, label.height - baseline), cv::FONT_HERSHEY_SIMPLEX,
              scale, {}, line, cv::LINE_AA);
}

}  // namespace

fs::path save_marked(const fs::path& photo, std::span<const MarkedClock> clocks, const fs::path& folder) {
  cv::Mat rgb = decode_image(MappedFile(photo).bytes());
  for (const auto& [reading, box, dial] : clocks) {
    if (const auto time = reading.answer.time(); time && dial) draw_reading(rgb, *dial, *time);
    draw_label(rgb, box, reading);
  }
  make_folder(folder);
  const std::string bytes = encode_jpeg(rgb, 92);
  fs::path path = folder / (photo.stem().string() + "-read.jpg");
  for (int number = 2; fs::exists(path) && read_file(path) != bytes; ++number)
    path = folder / strf("{}-read-{}.jpg", photo.stem().string(), number);
  write_file(path, bytes);
  return path;
}

}  // namespace clocksmith
