#include "image/jpeg.hpp"

#include <memory>

#include <opencv2/core.hpp>
#include <turbojpeg.h>

#include "core/text.hpp"
#include "image/format.hpp"

namespace clocksmith {
namespace {

using Handle = std::unique_ptr<void, void (*)(tjhandle)>;

Handle make_handle(int kind) {
  Handle handle(tj3Init(kind), tj3Destroy);
  if (!handle) throw std::bad_alloc();
  return handle;
}

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

// libjpeg only warns of lost data, and paints it grey. Warnings about odd but harmless headers are let pass.
void check(tjhandle handle, int status) {
  if (status == 0) return;
  const std::string_view reason = tj3GetErrorStr(handle);
  const bool harmless = tj3GetErrorCode(handle) == TJERR_WARNING &&
                        (reason.contains("extraneous bytes") ||
                         !(reason.starts_with("Premature") || reason.starts_with("Corrupt")));
  if (!harmless)
    throw BadImage(strf("is a truncated or damaged JPEG ({}). Replace it with a whole copy", reason));
}

// Each image gets a new decoder, since an old one would lend its tables to a file that lacks them.
Handle read_header(std::string_view bytes) {
  Handle handle = make_handle(TJINIT_DECOMPRESS);
  tj3Set(handle.get(), TJPARAM_SCANLIMIT, 500);
  check(handle.get(), tj3DecompressHeader(handle.get(), unsigned_bytes(bytes), bytes.size()));
  if (tj3Get(handle.get(), TJPARAM_JPEGWIDTH) <= 0) {
    throw BadImage("is a JPEG with no picture in it. Replace it with a whole copy");
  }
  return handle;
}

cv::Size size_of(const Handle& handle) {
  return {tj3Get(handle.get(), TJPARAM_JPEGWIDTH), tj3Get(handle.get(), TJPARAM_JPEGHEIGHT)};
}

bool has_inks(const Handle& handle) {
  const int space = tj3Get(handle.get(), TJPARAM_COLORSPACE);
  return space == TJCS_CMYK || space == TJCS_YCCK;
}

// JPEGs store inks inverted, so each colour is its channel times the last one.
cv::Mat rgb_from_cmyk(const cv::Mat& cmyk) {
  std::vector<cv::Mat> channels;
  cv::split(cmyk, channels);
  for (std::size_t i = 0; i < 3; ++i) cv::multiply(channels[i], channels[3], channels[i], 1.0 / 255);
  cv::Mat rgb;
  cv::merge(channels.data(), 3, rgb);
  return rgb;
}

template <class Compress>
std::string encode(cv::Size size, int quality, const Compress& compress) {
  thread_local const Handle handle = make_handle(TJINIT_COMPRESS);
  thread_local std::vector<unsigned char> buffer;
  buffer.resize(tj3JPEGBufSize(size.width, size.height, TJSAMP_420));
  tj3Set(handle.get(), TJPARAM_QUALITY, quality);
  tj3Set(handle.get(), TJPARAM_SUBSAMP, TJSAMP_420);
  tj3Set(handle.get(), TJPARAM_NOREALLOC, 1);
  unsigned char* start = buffer.data();
  std::size_t length = buffer.size();
  if (compress(handle.get(), &start, &length) != 0) {
    throw std::runtime_error(strf("cannot encode a JPEG: {}", tj3GetErrorStr(handle.get())));
  }
  return {reinterpret_cast<const char*>(start), length};
}

}  // namespace

std::string encode_jpeg(const cv::Mat& rgb, int quality) {
  return encode(rgb.size(), quality, [&](tjhandle handle, unsigned char** start, std::size_t* length) {
    return tj3Compress8(handle, rgb.data, rgb.cols, static_cast<int>(rgb.step), rgb.rows, TJPF_RGB, start,
                        length);
  });
}

std::string encode_jpeg(const std::array<cv::Mat, 3>& planes, cv::Size size, int quality) {
  const std::array<const unsigned char*, 3> starts{planes[0].data, planes[1].data, planes[2].data};
  return encode(size, quality, [&](tjhandle handle, unsigned char** start, std::size_t* length) {
    return tj3CompressFromYUVPlanes8(handle, starts.data(), size.width, nullptr, size.height, start, length);
  });
}

cv::Size jpeg_size(std::string_view bytes) {
  return size_of(read_header(bytes));
}

bool jpeg_has_inks(std::string_view bytes) {
  return has_inks(read_header(bytes));
}

cv::Mat decode_jpeg(std::string_view bytes, int reduction) {
  const Handle handle = read_header(bytes);
  const tjscalingfactor factor{1, reduction};
  check(handle.get(), tj3SetScalingFactor(handle.get(), factor));
  const bool inks = has_inks(handle);
  const cv::Size size = size_of(handle);
  cv::Mat image(TJSCALED(size.height, factor), TJSCALED(size.width, factor), inks ? CV_8UC4 : CV_8UC3);
  check(handle.get(), tj3Decompress8(handle.get(), unsigned_bytes(bytes), bytes.size(), image.data,
                                     static_cast<int>(image.step), inks ? TJPF_CMYK : TJPF_RGB));
  return inks ? rgb_from_cmyk(image) : image;
}

}  // namespace clocksmith
