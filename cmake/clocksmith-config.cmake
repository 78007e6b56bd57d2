# Defines clocksmith::core, ::render, ::augment, ::datasets and ::analysis. None needs LibTorch.
include(CMakeFindDependencyMacro)
find_dependency(nlohmann_json)
find_dependency(OpenCV 4.12 COMPONENTS core)
include(${CMAKE_CURRENT_LIST_DIR}/clocksmith-targets.cmake)
