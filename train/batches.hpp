#pragma once

#include <future>

#include "train/augmentation.hpp"
#include "train/image_feed.hpp"

namespace clocksmith {

struct Example {
  static constexpr std::size_t most_answers = 4;

  std::size_t image = 0;
  Jitter jitter;
  std::array<std::int64_t, most_answers> answers{};  // codes; the chosen one first, then the rejected one
  std::array<float, 2> reference{};                  // the reference's log-probabilities of those two
  Landmarks landmarks{};
};

/// The example at each position of a pass. As a pure function, it lets a run resume anywhere.
using Schedule = std::function<Example(std::int64_t position)>;

/// Examples on the device, one a row.
struct Batch {
  at::Tensor pixels, jitters, answers, reference, landmarks;
  std::vector<Picture> pictures;  // in place of pixels, for a reader that takes them

  std::int64_t size() const { return answers.size(0); }
  Batch slice(std::int64_t first, std::int64_t last) const;

  /// As in training, or else with no augmentation.
  Sight lesson(const Augmenter& augment, std::uint64_t seed) const;
  Sight question() const;

  Batch map(const std::function<at::Tensor(const at::Tensor&)>& change) const;
  void copy_from(const Batch& other) const;
};

/// The batches for positions [first, last). They are loaded many at a time, ahead of their use.
class BatchStream {
 public:
  BatchStream(ImageFeed& feed, Schedule schedule, std::int64_t first, std::int64_t last,
              std::int64_t batch_size);

  std::optional<Batch> next();

  /// Waits until the loader is idle.
  void settle() const;

 private:
  Batch load(std::int64_t first, std::int64_t last) const;
  void request_more();

  ImageFeed& feed_;
  Schedule schedule_;
  std::int64_t requested_, last_, batch_size_;
  std::int64_t chunk_size_;
  Batch chunk_;
  std::int64_t used_ = 0;
  std::future<Batch> coming_;  // last, so that it is waited for first
};

}  // namespace clocksmith
