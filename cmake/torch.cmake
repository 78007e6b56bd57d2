# Defines clocksmith_libtorch from conda's or a distribution's LibTorch, or from PyTorch's wheel
# (-DCMAKE_PREFIX_PATH=.../site-packages/torch). Torch's own package file demands a CUDA compiler, and
# clocksmith has no kernels to compile, so the libraries are looked up directly.
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
cmake_path(GET TORCH_CPU_LIBRARY PARENT_PATH torch_lib)
find_path(TORCH_INCLUDE_DIR ATen/ATen.h HINTS ${torch_lib}/../include REQUIRED)

add_library(clocksmith_libtorch INTERFACE)
target_include_directories(clocksmith_libtorch SYSTEM INTERFACE
  ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
target_link_libraries(clocksmith_libtorch INTERFACE ${TORCH_CPU_LIBRARY} ${torch_lib}/libc10.so)
