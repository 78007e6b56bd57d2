#include "train/batches.hpp"

#include <cstring>

#include "train/gpu.hpp"

namespace clocksmith {

Batch Batch::map(const std::function<at::Tensor(const at::Tensor&)>& change) const {
  return {pixels.defined() ? change(pixels) : pixels,
          change(jitters),
          change(answers),
          change(reference),
          change(landmarks),
          pictures};
}

Batch Batch::slice(std::int64_t first, std::int64_t last) const {
  Batch part = map([&](const at::Tensor& rows) { return rows.slice(0, first, last); });
  if (!pictures.empty())
    part.pictures.assign(pictures.begin() + first, pictures.begin() + first + part.size());
  return part;
}

Sight Batch::lesson(const Augmenter& augment, std::uint64_t seed) const {
  return {pixels.defined() ? augment(pixels, jitters) : pixels, pictures, true, seed};
}

Sight Batch::question() const {
  return {pixels.defined() ? plain_images(pixels) : pixels, pictures};
}

void Batch::copy_from(const Batch& other) const {
  pixels.copy_(other.pixels);
  jitters.copy_(other.jitters);
  answers.copy_(other.answers);
  reference.copy_(other.reference);
  landmarks.copy_(other.landmarks);
}

BatchStream::BatchStream(ImageFeed& feed, Schedule schedule, std::int64_t first, std::int64_t last,
                         std::int64_t batch_size)
    : feed_(feed), schedule_(std::move(schedule)), requested_(first), last_(last), batch_size_(batch_size) {
  constexpr std::int64_t chunk_bytes = 24'000'000;
  constexpr std::int64_t picture_size = 2048;
  const std::int64_t size = feed.view().size > 0 ? feed.view().size : picture_size;
  chunk_size_ = batch_size * std::max<std::int64_t>(1, chunk_bytes / (batch_size * size * size * 3));
  request_more();
}

Batch BatchStream::load(std::int64_t first, std::int64_t last) const {
  const std::int64_t count = last - first;
  Batch batch{{},
              at::empty({count, jitter_width}),
              at::empty({count, Example::most_answers}, at::kLong),
              at::empty({count, 2}),
              at::empty({count, std::tuple_size_v<Landmarks>})};
  std::vector<std::size_t> images(static_cast<std::size_t>(count));
  const auto put = [](const at::Tensor& rows, std::size_t row, const auto& value) {
    std::memcpy(static_cast<char*>(rows.data_ptr()) + row * sizeof value, &value, sizeof value);
  };
  parallel_each(images.size(), [&](std::size_t i) {
    const Example example = schedule_(first + static_cast<std::int64_t>(i));
    images[i] = example.image;
    put(batch.jitters, i, example.jitter);
    put(batch.answers, i, example.answers);
    put(batch.reference, i, example.reference);
    put(batch.landmarks, i, example.landmarks);
  });
  in_lane(feed_.device(), Lane::transfer, [&] {
    if (feed_.view().size > 0) batch.pixels = feed_.load(images);
    if (feed_.view().size == 0) batch.pictures = feed_.prepare(images);
    batch = batch.map([&](const at::Tensor& rows) { return rows.to(feed_.device()); });
  });
  return batch;
}

void BatchStream::request_more() {
  if (requested_ >= last_) return;
  const std::int64_t first = std::exchange(requested_, std::min(last_, requested_ + chunk_size_));
  coming_ = std::async(std::launch::async, [this, first, last = requested_] { return load(first, last); });
}

std::optional<Batch> BatchStream::next() {
  if (used_ == 0 || used_ == chunk_.size()) {
    if (!coming_.valid()) return std::nullopt;
    chunk_ = coming_.get().map([](const at::Tensor& rows) {
      adopt(rows);
      return rows;
    });
    for (const Picture& picture : chunk_.pictures) adopt(picture.tiles);
    used_ = 0;
    request_more();
  }
  const std::int64_t first = std::exchange(used_, std::min(chunk_.size(), used_ + batch_size_));
  return chunk_.slice(first, used_);
}

void BatchStream::settle() const {
  if (coming_.valid()) coming_.wait();
}

}  // namespace clocksmith
