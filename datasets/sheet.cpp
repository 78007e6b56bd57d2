#include "datasets/sheet.hpp"

#include <opencv2/imgproc.hpp>

#include "datasets/image.hpp"

namespace clocksmith {
namespace {

constexpr int gap = 4;
constexpr int caption_height = 20;

int text_width(const std::string& text, double scale) {
  return cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, scale, 1, nullptr).width;
}

void write_caption(cv::Mat& strip, const std::string& time, std::string note) {
  constexpr double large = 0.5;
  constexpr double small = 0.33;
  cv::putText(strip, time, {0, 15}, cv::FONT_HERSHEY_SIMPLEX, large, {0, 0, 0}, 1, cv::LINE_AA);
  const int room = strip.cols - text_width(time, large) - 6;
  while (!note.empty() && text_width(note, small) > room) note.erase(0, 1);
  cv::putText(strip, note, {strip.cols - text_width(note, small), 14}, cv::FONT_HERSHEY_SIMPLEX, small,
              {90, 90, 90}, 1, cv::LINE_AA);
}

}  // namespace

std::string contact_sheet(const Dataset& data, Indices indices, View view, std::size_t columns,
                          std::span<const std::string> notes) {
  columns = std::min(columns, indices.size());
  const cv::Size cell(view.size + gap, view.size + caption_height + gap);
  const auto rows = static_cast<int>((indices.size() + columns - 1) / columns);
  cv::Mat sheet(gap + rows * cell.height, gap + static_cast<int>(columns) * cell.width, CV_8UC3,
                cv::Scalar::all(255));
  data.read_views(indices, view, [&](std::size_t i, const cv::Mat& rgb) {
    const cv::Point corner(gap + static_cast<int>(i % columns) * cell.width,
                           gap + static_cast<int>(i / columns) * cell.height);
    rgb.copyTo(sheet(cv::Rect(corner, rgb.size())));
    cv::Mat strip = sheet(cv::Rect(corner.x, corner.y + view.size, view.size, caption_height));
    const Record record = data.record(indices[i]);
    write_caption(strip, record.label.truth.text(), notes.empty() ? record.id : notes[i]);
  });
  return encode_png(sheet);
}

}  // namespace clocksmith
