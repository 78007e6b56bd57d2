#pragma once

#include <functional>
#include <memory>
#include <string>

#include <ATen/core/Tensor.h>

// All that needs CUDA's headers. gpu_cuda.cpp implements it, or gpu_none.cpp where LibTorch has no CUDA.

namespace clocksmith {

struct GpuInfo {
  std::string name;
  std::size_t free_bytes = 0;
  bool has_bf16 = false;
};

bool built_with_cuda();
int gpu_count();
GpuInfo gpu_info(at::Device device);

/// The most that tensors have taken at one time.
std::int64_t peak_gpu_bytes(at::Device device);

enum class Lane : std::uint8_t { compute, transfer };

/// Runs `work` on a stream of that lane's own, and waits for it. On a CPU it just runs it.
void in_lane(at::Device device, Lane lane, const std::function<void()>& work);

/// Tells the allocator that a tensor made in another lane is now used in this one.
void adopt(const at::Tensor& tensor);

/// Records the kernels that `step` launches, without running them, and returns a function that launches them
/// all at once. Call it within the compute lane, after `step` has run there a few times.
std::function<void()> record_graph(const std::function<void()>& step);

}  // namespace clocksmith
