#pragma once

#include "core/records.hpp"
#include "experiments/plan.hpp"
#include "inference/image_feed.hpp"
#include "inference/locator.hpp"

namespace clocksmith {

/// Carries out the stages of a plan. Any number of workers, in any processes, may share a study's folder.
class Worker {
 public:
  Worker(const Plan& plan, const Compute& compute) : plan_(plan), compute_(compute) {}

  /// Does stages until each is done or has failed, and waits for those that others hold.
  void work();

  /// Does one stage, or records why it failed. Returns whether it is done.
  bool attempt(const Stage& stage);

 private:
  void execute(const Stage& stage);
  Splits data_for(const Stage& stage, const TrainSettings& settings);
  void make_model(const Stage& stage);
  void train(const Stage& stage, const TrainOptions& options, const fs::path& folder);
  void test(const Stage& stage);

  const Plan& plan_;
  Compute compute_;
  // The tries and arms of one SFT model read the same images, which are drawn or decoded once.
  std::string data_key_;
  Splits data_;
  // Test sets stay on the device while cells have the same view and reader.
  std::string feeds_key_;
  std::vector<std::pair<ImageFeed, LocatedData>> feeds_;
};

/// Makes the plan's folder a study's, if it is not one yet.
void claim_study(const Plan& plan);

/// Makes the study's folder ready, and forgets the failures of earlier runs so that their stages are tried
/// again.
void begin_study(const Plan& plan);

/// Why a stage is not done, if it has been tried.
std::optional<std::string> failure_of(const Plan& plan, const Stage& stage);

/// How many stages are neither done nor failed.
std::size_t open_stages(const Plan& plan);

struct SavedPredictions {
  std::vector<Prediction> predictions;
  Json view;
};

SavedPredictions load_predictions(const fs::path& file);

}  // namespace clocksmith
