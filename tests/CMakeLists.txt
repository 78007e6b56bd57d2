find_package(Catch2 3 REQUIRED)

add_library(clocksmith_test_support OBJECT support/helpers.cpp)
target_link_libraries(clocksmith_test_support PUBLIC clocksmith::analysis Catch2::Catch2WithMain opencv_imgproc)
clocksmith_precompile(clocksmith_test_support OFF)
add_custom_target(clocksmith_tests DEPENDS clocksmith)

function(clocksmith_test name with_torch)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE clocksmith_test_support $<$<BOOL:${with_torch}>:clocksmith::train>)
  clocksmith_precompile(${name} ${with_torch})
  add_test(NAME ${name} COMMAND ${name})
  add_dependencies(clocksmith_tests ${name})
endfunction()

clocksmith_test(data_tests OFF
  analysis/metrics_test.cpp analysis/study_test.cpp augment/view_test.cpp core/basics_test.cpp core/time_test.cpp
  datasets/label_text_test.cpp datasets/rendered_test.cpp render/pixels_test.cpp render/wild_test.cpp)
if(CLOCKSMITH_WITH_TORCH)
  clocksmith_test(torch_tests ON models/orientation_test.cpp models/reader_test.cpp models/transformer_test.cpp
    train/negatives_test.cpp train/training_test.cpp)
endif()

# These show the Python references what the models compute.
if(CLOCKSMITH_WITH_TORCH)
  foreach(program probe trace)
    add_executable(${program} reference/${program}.cpp)
    target_link_libraries(${program} PRIVATE clocksmith::train)
    clocksmith_precompile(${program} ON)
  endforeach()
endif()
