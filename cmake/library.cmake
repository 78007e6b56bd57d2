# The build tree has the layout of an installation, so the program finds its files in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

# Without fused multiply-adds, geometry gives the same pixels whatever the compiler targets.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    -fno-semantic-interposition -fvisibility-inlines-hidden)
# Some libraries bring this flag, and precompiled headers serve only if every target has it.
add_compile_options(-pthread)
add_link_options(LINKER:--as-needed)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Two sets of precompiled headers serve every target: one with LibTorch and one without.
function(clocksmith_header_set name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${name} PRIVATE nlohmann_json::nlohmann_json)
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <filesystem> <format> <functional> <future>
                            <map> <mutex> <ranges> <set> <unordered_map> <nlohmann/json.hpp> ${ARGN})
endfunction()

clocksmith_header_set(clocksmith_headers <opencv2/core.hpp>)
target_link_libraries(clocksmith_headers PRIVATE opencv_core)
if(CLOCKSMITH_WITH_TORCH)
  clocksmith_header_set(clocksmith_torch_headers <opencv2/core.hpp> <torch/nn/module.h>)
  target_link_libraries(clocksmith_torch_headers PRIVATE opencv_core clocksmith_libtorch)
endif()

function(clocksmith_precompile target with_torch)
  # The headers are compiled with -fPIC, so programs must be too, in place of -fPIE.
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${target} PRIVATE -fPIC)
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${OpenCV_INCLUDE_DIRS})
  set(headers clocksmith_headers)
  if(with_torch)
    target_link_libraries(${target} PRIVATE clocksmith_libtorch)
    set(headers clocksmith_torch_headers)
  endif()
  target_precompile_headers(${target} REUSE_FROM ${headers})
endfunction()

# clocksmith_library(NAME [TORCH] SOURCES ... [PUBLIC ...] [PRIVATE ...]) defines clocksmith::NAME.
function(clocksmith_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TORCH" "" "SOURCES;PUBLIC;PRIVATE")
  set(target clocksmith_${name})
  add_library(${target} SHARED ${arg_SOURCES})
  add_library(clocksmith::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} DEFINE_SYMBOL "")
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/clocksmith>)
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  clocksmith_precompile(${target} ${arg_TORCH})
endfunction()
