#pragma once

#include "core/files.hpp"
#include "core/json.hpp"
#include "core/records.hpp"

namespace clocksmith {

inline constexpr std::string_view results_name = "results.h5";

/// The objective of the control, which spends the DPO arms' steps on more SFT.
inline constexpr std::string_view control_objective = "further-sft";

/// One trained model of a study.
struct Cell {
  std::string source;
  std::int64_t scale = 0;  // distinct training images
  std::string objective;
  std::int64_t seed = 0;
  Json settings;  // of its run, with what the run measured
};

struct TestResults {
  std::string name;
  Json settings;
  std::vector<std::string> ids;
  std::vector<Answer> truths;
  std::vector<std::vector<Prediction>> predictions;  // [cell][image]
};

/// All that a study found. Every figure in a report derives from this.
struct Results {
  std::string name;
  Json settings;
  Json versions;
  std::vector<Cell> cells;
  std::vector<TestResults> tests;
};

void write_results(const fs::path& path, const Results& results);
Results read_results(const fs::path& path);

}  // namespace clocksmith
