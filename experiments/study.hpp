#pragma once

#include "core/files.hpp"
#include "datasets/request.hpp"
#include "train/settings.hpp"

namespace clocksmith {

struct StudyData {
  std::string name;
  DataRequest request;
  std::vector<std::int64_t> scales;  // of a source; empty for all of its training images
};

/// What is done with an SFT model. For SFT itself, nothing.
struct StudyArm {
  std::string name;  // "sft", "further-sft" or "dpo:KIND"
  Objective objective = Objective::sft;
  Negatives negatives = Negatives::swap;
};

/// Sources × scales × seeds × objectives, each tested on every test set.
struct Study {
  std::string name;
  std::vector<std::int64_t> seeds{0};
  std::vector<StudyArm> arms;
  std::vector<StudyData> sources, tests;
  TrainSettings sft;
  TrainSettings dpo;  // of the control too
};

/// Reads a study file. All of its errors are reported together.
Study load_study(const fs::path& path);

/// The settings of one cell.
TrainSettings cell_settings(const Study& study, const StudyArm& arm, std::int64_t seed);

Json to_json(Study study);

}  // namespace clocksmith
