#pragma once

#include "models/reader.hpp"
#include "train/batches.hpp"
#include "train/settings.hpp"

namespace clocksmith {

/// How much more the policy prefers each chosen answer than the reference does, times β. Both arguments are
/// [batch, 2] log-probabilities, of the chosen answer and then the rejected one.
at::Tensor dpo_margins(const at::Tensor& policy, const at::Tensor& reference, double beta);

/// The mean of -log sigmoid(margin).
at::Tensor dpo_loss(const at::Tensor& margins);

/// The names of what `objective_terms` gives.
std::vector<std::string> term_names(Objective objective);

/// Scalars for one batch: the loss to minimise, and then figures for the log.
std::vector<at::Tensor> objective_terms(const TrainSettings& settings, Reader& reader,
                                        const Reader::State& state, const Batch& batch);

}  // namespace clocksmith
