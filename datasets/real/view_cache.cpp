#include "datasets/real/view_cache.hpp"

#include <cstdlib>
#include <fstream>

#include "core/hash.hpp"

namespace clocksmith {
namespace {

// Raise this with any change to how photos are decoded or cut.
constexpr int view_logic = 1;

fs::path cache_folder() {
  const auto from = [](const char* variable, const char* below) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0' ? fs::path(value) / below : fs::path();
  };
  fs::path folder = from("CLOCKSMITH_CACHE", "views");
  if (folder.empty()) folder = from("XDG_CACHE_HOME", "clocksmith/views");
  if (folder.empty()) folder = from("HOME", ".cache/clocksmith/views");
  // It holds small copies of the user's photos, so others may not read it.
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  return error ? fs::path() : folder;
}

std::uint64_t checksum_of(const cv::Mat& rgb) {
  return hash64(bytes_of(std::span(rgb.data, rgb.total() * 3)));
}

}  // namespace

CachedView::CachedView(std::uint64_t image_checksum, const std::optional<Box>& box, View view)
    : size_(view.size) {
  static const fs::path folder = cache_folder();
  if (folder.empty()) return;
  // Without a box, every framing shows the whole image.
  const Box crop = view.framing == Framing::box ? box.value_or(Box{}) : Box{};
  const std::string key =
      Digest().add_value(image_checksum).add_value(crop).add_value(view.size).add_value(view_logic).text();
  path_ = folder / key.substr(0, 2) / key.substr(2);
}

cv::Mat CachedView::load() const {
  std::ifstream file(path_, std::ios::binary);
  if (!file) return {};
  cv::Mat rgb(size_, size_, CV_8UC3);
  std::uint64_t checksum = 0;
  file.read(rgb.ptr<char>(), static_cast<std::streamsize>(rgb.total() * 3));
  file.read(reinterpret_cast<char*>(&checksum), sizeof checksum);
  return file && checksum == checksum_of(rgb) ? rgb : cv::Mat();
}

void CachedView::store(const cv::Mat& rgb) const {
  if (path_.empty()) return;
  std::error_code ignored;
  fs::create_directory(path_.parent_path(), ignored);
  const std::uint64_t checksum = checksum_of(rgb);
  std::ofstream(path_, std::ios::binary)
      << bytes_of(std::span(rgb.data, rgb.total() * 3)) << bytes_of(std::span(&checksum, 1));
}

}  // namespace clocksmith
