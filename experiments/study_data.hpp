#pragma once

#include "datasets/splits.hpp"
#include "experiments/study.hpp"

namespace clocksmith {

/// The data that one SFT model and its arms train on.
struct TrainingSet {
  std::string source;
  std::int64_t seed = 0;
  Splits splits;  // the scale is the size of `train`
};

struct TestSet {
  std::string name;
  DatasetPtr data;
  std::size_t left_out = 0;  // images that some model trains or validates on
};

struct StudySets {
  std::vector<TrainingSet> training;
  std::vector<TestSet> tests;
};

/// Opens and checks all of a study's data. No test image is among the training images, nor a copy of one.
StudySets open_sets(const Study& study);

}  // namespace clocksmith
