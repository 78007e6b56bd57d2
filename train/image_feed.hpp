#pragma once

#include "datasets/dataset.hpp"
#include "train/compute.hpp"

namespace clocksmith {

/// Brings a data set's views to a reader. Square ones go to the device and, if they will be used again and
/// fit, stay there. One thread at a time may use it.
class ImageFeed {
 public:
  /// `reads` is how many images will be asked for in all.
  ImageFeed(DatasetPtr data, const Reader& reader, Framing framing, const Compute& compute,
            std::size_t reads);

  const Dataset& data() const { return *data_; }
  const Reader& reader() const { return reader_; }
  View view() const { return view_; }
  at::Device device() const { return device_; }

  /// uint8 [indices, size, size, 3].
  at::Tensor load(Indices indices);

  /// For a reader that takes pictures.
  std::vector<Picture> prepare(Indices indices) const;

 private:
  at::Tensor fetch(Indices indices) const;

  DatasetPtr data_;
  const Reader& reader_;
  View view_;
  at::Device device_;
  std::vector<bool> present_;  // empty when nothing is kept
  at::Tensor kept_;
};

}  // namespace clocksmith
