#include "image/image.hpp"

#include <algorithm>
#include <cstring>

#include <libexif/exif-data.h>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "core/text.hpp"
#include "image/jpeg.hpp"
#include "image/tiff.hpp"

namespace clocksmith {
namespace {

using namespace std::string_view_literals;

constexpr auto damaged = "is truncated or damaged. Replace it with a whole copy";

cv::_InputArray as_array(std::string_view bytes) {
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);  // failures are reported here
  return {reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())};
}

// The size as stored, once the limits are checked.
cv::Size checked_size(std::string_view bytes) {
  if (bytes.size() > most_image_bytes) {
    throw BadImage(strf("is larger than {}. Use a smaller file", bytes_text(most_image_bytes)));
  }
  const cv::Size size = stored_size(bytes);
  if (size.empty()) throw BadImage(damaged);
  if (std::int64_t{size.width} * size.height > most_image_pixels) {
    throw BadImage(strf("has {} x {} pixels, but may have at most {}. Scale it down", size.width, size.height,
                        count_text(most_image_pixels)));
  }
  return size;
}

// The EXIF orientation, 1 to 8, in a JPEG or in a block that starts "Exif".
int orientation(std::string_view bytes) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new(), exif_data_unref);
  exif_data_unset_option(exif.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(exif.get(), reinterpret_cast<const unsigned char*>(bytes.data()),
                      static_cast<unsigned>(bytes.size()));
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size < 2) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(exif.get());
  const auto value =
      entry->size == 4 ? exif_get_long(entry->data, order) : exif_get_short(entry->data, order);
  return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
}

cv::Size upright(cv::Size size, int turn) {
  return turn > 4 ? cv::Size(size.height, size.width) : size;
}

cv::Mat upright(cv::Mat image, int turn) {
  if (turn > 4) image = image.t();
  constexpr std::array<int, 3> flips{1, -1, 0};  // left to right, both ways, top to bottom
  if (const int kind = (turn - 1) % 4; kind > 0)
    cv::flip(image, image, flips[static_cast<std::size_t>(kind - 1)]);
  return image;
}

// `image` has its alpha last. The result has none.
cv::Mat over_white(const cv::Mat& image, bool premultiplied = false) {
  std::vector<cv::Mat> channels;
  cv::split(image, channels);
  const cv::Mat alpha = channels.back();
  channels.pop_back();
  for (cv::Mat& channel : channels)
    channel =
        premultiplied ? channel + cv::Mat(255 - alpha) : 255 - cv::Mat(255 - channel).mul(alpha, 1.0 / 255);
  cv::Mat opaque;
  cv::merge(channels, opaque);
  return opaque;
}

cv::Mat decode_with_opencv(std::string_view bytes) {
  std::vector<int> kinds;
  std::vector<std::vector<uchar>> metadata;
  cv::Mat image = cv::imdecodeWithMetadata(as_array(bytes), kinds, metadata, cv::IMREAD_UNCHANGED);
  if (image.empty()) throw BadImage(damaged);
  const std::string_view format = image_extension(bytes);
  // OpenCV honours a colour key in all but grey PNGs.
  if (const auto key = format == "png" && image.channels() == 1 ? png_grey_key(bytes) : std::nullopt)
    image.setTo(UINT16_MAX, image == *key);
  // It scales a PNM to its stated white only where that is text of 8 bits.
  if (format == "pnm" && (bytes[1] > '3' || image.depth() != CV_8U))
    image.convertTo(image, CV_8U, 255.0 / pnm_white(bytes));
  if (image.depth() != CV_8U) image.convertTo(image, CV_8U, image.depth() == CV_16U ? 1.0 / 257 : 255);
  if (image.channels() % 2 == 0) image = over_white(image);
  cv::cvtColor(image, image, image.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_BGR2RGB);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i] != cv::IMAGE_METADATA_EXIF) continue;
    std::string block(metadata[i].begin(), metadata[i].end());
    if (!block.starts_with("Exif")) block.insert(0, "Exif\0\0"sv);
    image = upright(image, orientation(block));
  }
  return image;
}

}  // namespace

bool is_jpeg(std::string_view bytes) {
  return image_extension(bytes) == "jpg";
}

cv::Mat decode_reduced(std::string_view bytes, int reduction) {
  checked_size(bytes);
  return upright(decode_jpeg(bytes, reduction), orientation(bytes));
}

cv::Mat decode_image(std::string_view bytes) {
  if (is_jpeg(bytes)) return decode_reduced(bytes, 1);
  checked_size(bytes);
  if (const auto tiff = image_extension(bytes) == "tif" ? decode_see_through_tiff(bytes) : std::nullopt) {
    if (tiff->rgba.empty()) throw BadImage(damaged);
    return upright(over_white(tiff->rgba, tiff->premultiplied), tiff->orientation);
  }
  return decode_with_opencv(bytes);
}

void check_image(std::string_view bytes) {
  checked_size(bytes);
  const std::string_view kind = image_extension(bytes);
  std::uint32_t riff_length = 0;
  if (kind == "webp") std::memcpy(&riff_length, &bytes[4], sizeof riff_length);
  const bool ends_well = (kind == "jpg" && bytes.ends_with("\xFF\xD9")) ||
                         (kind == "png" && bytes.ends_with("IEND\xAE\x42\x60\x82")) ||
                         (kind == "webp" && bytes.size() == std::size_t{riff_length} + 8);
  if (!ends_well) kind == "jpg" ? decode_reduced(bytes, 8) : decode_image(bytes);
}

bool is_plain_image(std::string_view bytes) {
  if (is_jpeg(bytes)) return orientation(bytes) == 1 && !jpeg_has_inks(bytes);
  if (image_extension(bytes) != "png" || bytes.size() < 26) return false;
  const std::string_view depth_and_colours = bytes.substr(24, 2);
  return (depth_and_colours == "\x08\x00"sv || depth_and_colours == "\x08\x02"sv) &&
         !bytes.contains("tRNS") && !bytes.contains("eXIf");
}

cv::Size upright_size(std::string_view bytes) {
  return is_jpeg(bytes) ? upright(checked_size(bytes), orientation(bytes)) : decode_image(bytes).size();
}

std::string encode_png(const cv::Mat& image) {
  cv::Mat stored = image.clone();
  if (image.channels() == 3) cv::cvtColor(image, stored, cv::COLOR_RGB2BGR);
  std::vector<uchar> bytes;
  if (!cv::imencode(".png", stored, bytes)) throw std::runtime_error("cannot encode a PNG");
  return {bytes.begin(), bytes.end()};
}

}  // namespace clocksmith
