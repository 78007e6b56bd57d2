#include "train/objective.hpp"

namespace clocksmith {

at::Tensor dpo_margins(const at::Tensor& policy, const at::Tensor& reference, double beta) {
  const at::Tensor log_ratios = policy - reference;
  return (log_ratios.select(1, 0) - log_ratios.select(1, 1)) * beta;
}

at::Tensor dpo_loss(const at::Tensor& margins) {
  return at::softplus(-margins).mean();
}

std::vector<std::string> term_names(Objective objective) {
  if (objective != Objective::dpo) return {"loss", "chosen_logp"};
  return {"loss", "chosen_logp", "rejected_logp", "margin", "pair_accuracy"};
}

std::vector<at::Tensor> objective_terms(const TrainSettings& settings, Reader& reader,
                                        const Reader::State& state, const Batch& batch) {
  const bool dpo = settings.objective == Objective::dpo;
  const at::Tensor log_probs = reader.log_probs(state, batch.answers.narrow(1, 0, dpo ? 2 : 1));
  const at::Tensor chosen = log_probs.select(1, 0).mean();
  const auto sft_loss = [&] {
    return reader.own_loss(state, batch.answers.select(1, 0), batch.landmarks) - chosen;
  };
  if (!dpo) return {sft_loss(), chosen};

  const at::Tensor margins = dpo_margins(log_probs, batch.reference, settings.beta);
  at::Tensor loss = dpo_loss(margins);
  if (settings.sft_weight > 0) loss = loss + sft_loss() * settings.sft_weight;
  return {loss, chosen, log_probs.select(1, 1).mean(), margins.mean(), margins.gt(0).to(at::kFloat).mean()};
}

}  // namespace clocksmith
