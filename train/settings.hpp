#pragma once

#include "augment/view.hpp"
#include "train/negatives.hpp"

namespace clocksmith {

enum class Objective : std::uint8_t {
  sft,
  dpo,
  further_sft  // DPO's control: the SFT loss on DPO's pixels, with statistics frozen as in DPO
};

inline const std::vector<std::string> objective_names{"sft", "dpo", "further-sft"};

/// Everything that decides a run's weights, apart from its data and its first weights.
struct TrainSettings {
  std::string model = "tiny";
  Objective objective = Objective::sft;
  std::int64_t seed = 0;
  std::optional<Framing> view;  // nothing for the parent's view, or box
  std::int64_t samples = 0;     // examples seen, repeats included; 0 for the objective's default
  std::int64_t batch = 64;
  double rate = 0;       // the peak; 0 for the objective's default
  double warmup = 0.05;  // share of the steps
  double weight_decay = 0.05;
  double augment = 1;  // strength of the augmentation

  double beta = 0.3;
  double sft_weight = 0;   // of the SFT loss, added to DPO's
  std::int64_t pairs = 0;  // images scored for pairs; 0 for as many as the samples
  PairRules rules;
  std::vector<Negatives> match;  // use only images that give a pair for each of these kinds too
};

/// Fills in the defaults that depend on the objective and on whether the run continues from a model.
TrainSettings with_defaults(TrainSettings settings, bool has_parent);

/// The model, the objective, the seed and the view.
Fields identity_fields(TrainSettings& settings);
Fields optimisation_fields(TrainSettings& settings);
Fields preference_fields(TrainSettings& settings);

/// Those that bear on the objective.
Json to_json(TrainSettings settings);

}  // namespace clocksmith
