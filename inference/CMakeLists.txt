find_package(Threads REQUIRED)

clocksmith_library(inference TORCH
  SOURCES compute.cpp detr_finder.cpp dial_finder.cpp evaluate.cpp finder.cpp image_feed.cpp locator.cpp
          model_folder.cpp predict.cpp read.cpp
  PUBLIC clocksmith::analysis clocksmith::models Threads::Threads
  PRIVATE TBB::tbb)

if(TARGET clocksmith_libtorch_cuda)
  target_sources(clocksmith_inference PRIVATE gpu_cuda.cpp)
  target_link_libraries(clocksmith_inference PRIVATE clocksmith_libtorch_cuda)
else()
  target_sources(clocksmith_inference PRIVATE gpu_none.cpp)
  if(CUDA_HEADER_DIR)
    # Never linked. It lets the compiler and the linter check the GPU code on any machine.
    add_library(clocksmith_gpu_check OBJECT EXCLUDE_FROM_ALL gpu_cuda.cpp)
    target_compile_definitions(clocksmith_gpu_check PRIVATE C10_CUDA_NO_CMAKE_CONFIGURE_FILE)
    target_include_directories(clocksmith_gpu_check SYSTEM PRIVATE ${CUDA_HEADER_DIR})
    target_link_libraries(clocksmith_gpu_check PRIVATE clocksmith::models)
  endif()
endif()
