#pragma once

#include "datasets/dataset.hpp"
#include "train/compute.hpp"

namespace clocksmith {

/// Brings a data set's views to the device. If they will be used again and fit, they stay there.
/// One thread at a time may use it.
class ImageFeed {
 public:
  /// `reads` is how many images will be asked for in all.
  ImageFeed(DatasetPtr data, View view, const Compute& compute, std::size_t reads);

  const Dataset& data() const { return *data_; }
  View view() const { return view_; }
  at::Device device() const { return device_; }

  /// uint8 [indices, size, size, 3].
  at::Tensor load(Indices indices);

 private:
  at::Tensor fetch(Indices indices) const;

  DatasetPtr data_;
  View view_;
  at::Device device_;
  std::vector<bool> present_;  // empty when nothing is kept
  at::Tensor kept_;
};

}  // namespace clocksmith
