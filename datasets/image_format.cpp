#include "datasets/image_format.hpp"

#include <algorithm>

#include <boost/endian/conversion.hpp>
#include <tiffio.h>
#include <webp/decode.h>

#include "core/text.hpp"
#include "datasets/jpeg.hpp"

namespace clocksmith {
namespace {

using namespace std::string_view_literals;

cv::Size tiff_size(std::string_view bytes) {
  struct Source {
    std::string_view bytes;
    toff_t at = 0;
  } source{bytes};
  const auto read = [](thandle_t handle, void* into, tmsize_t count) {
    auto& [all, at] = *static_cast<Source*>(handle);
    const std::size_t copied =
        all.copy(static_cast<char*>(into), static_cast<std::size_t>(count), std::min(at, all.size()));
    at += copied;
    return static_cast<tmsize_t>(copied);
  };
  const auto seek = [](thandle_t handle, toff_t offset, int /*from_start*/) {
    return static_cast<Source*>(handle)->at = offset;
  };
  const auto size = [](thandle_t handle) -> toff_t { return static_cast<Source*>(handle)->bytes.size(); };
  TIFFSetWarningHandler(nullptr);
  TIFFSetErrorHandler(nullptr);
  TIFF* tiff = TIFFClientOpen(
      "image", "rm", &source, read, read, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr);
  if (tiff == nullptr) return {};
  cv::Size found;
  TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &found.width);
  TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &found.height);
  TIFFClose(tiff);
  return found;
}

}  // namespace

std::string_view image_extension(std::string_view bytes) {
  const auto has = [&](std::size_t offset, std::string_view text) {
    return bytes.size() >= offset && bytes.substr(offset).starts_with(text);
  };
  if (has(0, "\xFF\xD8\xFF")) return "jpg";
  if (has(0, "\x89PNG")) return "png";
  if (has(0, "RIFF") && has(8, "WEBP")) return "webp";
  if (has(0, "GIF8")) return "gif";
  if (has(0, "BM")) return "bmp";
  if (has(0, "II*\0"sv) || has(0, "MM\0*"sv)) return "tif";
  if (has(4, "ftyp")) {
    throw BadImage(
        "is HEIC or AVIF, which is not read. Convert it to JPEG, as `heif-convert IN OUT.jpg` does");
  }
  throw BadImage("is not a JPEG, PNG, WebP, GIF, BMP or TIFF image. Convert or replace it");
}

cv::Size stored_size(std::string_view bytes) {
  namespace endian = boost::endian;
  const std::string_view kind = image_extension(bytes);
  if (kind == "jpg") return jpeg_size(bytes);
  if (kind == "tif") return tiff_size(bytes);
  if (constexpr std::size_t longest_header = 26; bytes.size() < longest_header) return {};
  const auto at = [&](std::size_t offset) { return reinterpret_cast<const unsigned char*>(&bytes[offset]); };
  if (kind == "png") return {endian::load_big_s32(at(16)), endian::load_big_s32(at(20))};
  if (kind == "gif") return {endian::load_little_u16(at(6)), endian::load_little_u16(at(8))};
  if (kind == "bmp")
    return {endian::load_little_s32(at(18)), std::abs(std::max(-INT_MAX, endian::load_little_s32(at(22))))};
  cv::Size size;
  WebPGetInfo(at(0), bytes.size(), &size.width, &size.height);
  return size;
}

bool has_image_name(const fs::path& path) {
  static constexpr std::array<std::string_view, 12> endings{
      ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif"};
  return std::ranges::count(endings, lower(path.extension().string())) > 0;
}

}  // namespace clocksmith
