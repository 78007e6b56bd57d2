#include "train/image_feed.hpp"

#include <algorithm>

#include <opencv2/core.hpp>

namespace clocksmith {

ImageFeed::ImageFeed(DatasetPtr data, const Reader& reader, Framing framing, const Compute& compute,
                     std::size_t reads)
    : data_(std::move(data)), reader_(reader), view_{framing, reader.image_size()}, device_(compute.device) {
  const auto size = static_cast<std::size_t>(view_.size);
  if (reads > data_->size() && data_->size() * size * size * 3 <= compute.cache_budget())
    present_.resize(data_->size());
}

at::Tensor ImageFeed::fetch(Indices indices) const {
  const at::Tensor host = at::empty({std::ssize(indices), view_.size, view_.size, 3},
                                    at::TensorOptions(at::kByte).pinned_memory(device_.is_cuda()));
  const cv::Mat all(static_cast<int>(indices.size()) * view_.size, view_.size, CV_8UC3, host.data_ptr());
  data_->read_views(indices, view_, [&](std::size_t position, const cv::Mat& rgb) {
    const int top = static_cast<int>(position) * view_.size;
    rgb.copyTo(all.rowRange(top, top + view_.size));
  });
  return host.to(device_, at::kByte, /*non_blocking=*/true);
}

std::vector<Picture> ImageFeed::prepare(Indices indices) const {
  std::vector<Picture> pictures(indices.size());
  data_->read_views(indices, view_, [&](std::size_t position, const cv::Mat& rgb) {
    const at::Tensor pixels = at::empty({rgb.rows, rgb.cols, 3}, at::kByte);
    rgb.copyTo(cv::Mat(rgb.size(), CV_8UC3, pixels.data_ptr()));
    Picture& picture = pictures[position] = reader_.prepare(pixels);
    picture.meridiem = data_->label(indices[position]).truth.meridiem();
  });
  for (Picture& picture : pictures) picture.tiles = picture.tiles.to(device_);
  return pictures;
}

at::Tensor ImageFeed::load(Indices indices) {
  if (present_.empty()) return fetch(indices);
  const auto on_device = [&](Indices list) {
    return at::tensor(std::vector<std::int64_t>(list.begin(), list.end())).to(device_);
  };
  if (!kept_.defined()) {
    kept_ = at::empty({std::ssize(present_), view_.size, view_.size, 3},
                      at::TensorOptions(at::kByte).device(device_));
  }
  std::vector<std::size_t> missing;
  for (const std::size_t index : indices) {
    if (!present_[index]) missing.push_back(index);
    present_[index] = true;
  }
  // Eight bytes at a time, which is much quicker than one.
  const auto words = [](const at::Tensor& images) {
    const at::Tensor rows = images.flatten(1);
    return rows.size(1) % 8 == 0 ? rows.view(at::kLong) : rows;
  };
  if (!missing.empty()) words(kept_).index_copy_(0, on_device(missing), words(fetch(missing)));
  return words(kept_)
      .index_select(0, on_device(indices))
      .view(at::kByte)
      .view({-1, view_.size, view_.size, 3});
}

}  // namespace clocksmith
