clocksmith_library(models TORCH
  SOURCES layers.cpp reader.cpp safetensors.cpp time_decoder.cpp tiny.cpp
  PUBLIC clocksmith::core clocksmith_libtorch)
