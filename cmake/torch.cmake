# Defines clocksmith_libtorch from conda's or a distribution's LibTorch, or from PyTorch's wheel
# (-DCMAKE_PREFIX_PATH=.../site-packages/torch). Torch's own package file demands a CUDA compiler, and
# clocksmith has no kernels to compile, so the libraries are looked up directly.
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
cmake_path(GET TORCH_CPU_LIBRARY PARENT_PATH torch_lib)
find_path(TORCH_INCLUDE_DIR ATen/ATen.h HINTS ${torch_lib}/../include NO_CMAKE_PATH REQUIRED)

add_library(clocksmith_libtorch INTERFACE)
target_include_directories(clocksmith_libtorch SYSTEM INTERFACE
  ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
target_link_libraries(clocksmith_libtorch INTERFACE ${TORCH_CPU_LIBRARY} ${torch_lib}/libc10.so)

find_path(CUDA_HEADER_DIR crt/host_config.h
          PATH_SUFFIXES targets/x86_64-linux/include PATHS /usr/local/cuda/include ENV CUDA_HOME)

if(EXISTS ${torch_lib}/libtorch_cuda.so)
  if(NOT CUDA_HEADER_DIR)
    message(FATAL_ERROR "This LibTorch has CUDA, but CUDA's headers were not found. Set CUDA_HEADER_DIR.")
  endif()
  find_library(CUDA_RUNTIME_LIBRARY NAMES libcudart.so.13 libcudart.so.12 cudart
               HINTS ${torch_lib}/../../nvidia/cu13/lib ${torch_lib}/../../nvidia/cuda_runtime/lib ${torch_lib}
               NO_CMAKE_PATH REQUIRED)
  # conda's linker looks for a library's own needs only under its sysroot, and so misses those of the wheel.
  add_link_options(LINKER:--allow-shlib-undefined)
  add_library(clocksmith_libtorch_cuda INTERFACE)
  target_include_directories(clocksmith_libtorch_cuda SYSTEM INTERFACE ${CUDA_HEADER_DIR})
  target_link_libraries(clocksmith_libtorch_cuda INTERFACE
    ${torch_lib}/libtorch_cuda.so ${torch_lib}/libc10_cuda.so ${CUDA_RUNTIME_LIBRARY})
endif()
