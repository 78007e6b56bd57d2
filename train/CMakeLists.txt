clocksmith_library(train TORCH
  SOURCES augmentation.cpp batches.cpp compute.cpp curves.cpp image_feed.cpp model_folder.cpp negatives.cpp
          objective.cpp optimizer.cpp predict.cpp run.cpp schedules.cpp settings.cpp trainer.cpp
  PUBLIC clocksmith::analysis clocksmith::models
  PRIVATE Boost::headers TBB::tbb)

if(TARGET clocksmith_libtorch_cuda)
  target_sources(clocksmith_train PRIVATE gpu_cuda.cpp)
  target_link_libraries(clocksmith_train PRIVATE clocksmith_libtorch_cuda)
else()
  target_sources(clocksmith_train PRIVATE gpu_none.cpp)
endif()
