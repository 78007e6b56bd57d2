clocksmith_library(experiments TORCH
  SOURCES runner.cpp study.cpp study_data.cpp
  PUBLIC clocksmith::train
  PRIVATE HighFive::HighFive)
