#include "analysis/arms.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"

namespace clocksmith {
namespace {

auto find_arm(std::span<const Arm> arms, const std::string& source, std::int64_t scale,
              std::string_view objective) {
  return std::ranges::find_if(arms, [&](const Arm& arm) {
    return arm.source == source && arm.scale == scale && arm.objective == objective;
  });
}

std::string both(double baseline, double swap) {
  return strf("{:.1f} ({:.1f})", baseline, swap);
}

}  // namespace

std::vector<Arm> arms_of(const Results& results, const TestResults& test) {
  std::vector<Arm> arms;
  std::vector<std::vector<Answer>> pooled;
  for (std::size_t i = 0; i < results.cells.size(); ++i) {
    const Cell& cell = results.cells[i];
    const std::span<const Arm> known = arms;
    const auto at =
        static_cast<std::size_t>(find_arm(known, cell.source, cell.scale, cell.objective) - known.begin());
    if (at == arms.size()) {
      arms.push_back({cell.source, cell.scale, cell.objective});
      pooled.emplace_back();
    }
    const std::vector<Answer> answers = answers_of(test.predictions.at(i));
    arms[at].right.push_back(full_time_outcomes(answers, test.truths, judge));
    arms[at].right_with_swap.push_back(full_time_outcomes(answers, test.truths, judge_with_swap));
    if (const Json::json_pointer share("/pairs/own_error_share"); cell.settings.contains(share)) {
      arms[at].own_error_shares.push_back(cell.settings.at(share).get<double>());
    }
    pooled[at].insert(pooled[at].end(), answers.begin(), answers.end());
  }
  for (std::size_t at = 0; at < arms.size(); ++at) {
    std::vector<Answer> truths;
    while (truths.size() < pooled[at].size())
      truths.insert(truths.end(), test.truths.begin(), test.truths.end());
    arms[at].metrics = measure(pooled[at], truths);
  }
  return arms;
}

TextTable accuracy_table(std::span<const Arm> arms) {
  TextTable table{{"Source", "Images", "Objective", "Hour B (S)", "Minute B (S)", "Full B [95%]",
                   "Full S [95%]", "Error B (S)"},
                  {},
                  3};
  for (const Arm& arm : arms) {
    const Scores& b = arm.metrics.baseline;
    const Scores& s = arm.metrics.swap;
    table.rows.push_back(
        {arm.source, count_text(arm.scale), arm.objective, both(100 * b.hour_acc, 100 * s.hour_acc),
         both(100 * b.minute_acc, 100 * s.minute_acc), percent_text(estimate_accuracy(arm.right)),
         percent_text(estimate_accuracy(arm.right_with_swap)), both(b.mae_total, s.mae_total)});
  }
  return table;
}

TextTable dpo_table(std::span<const Arm> arms) {
  TextTable table{{"Source", "Images", "Objective", "Full B minus control [95%]", "Swap gap", "Control's gap",
                   "Own errors"},
                  {},
                  3};
  const auto gap = [](const Arm& arm) {
    return strf("{:.1f}", 100 * (arm.metrics.swap.full_acc - arm.metrics.baseline.full_acc));
  };
  for (const Arm& arm : arms) {
    const auto control = find_arm(arms, arm.source, arm.scale, control_objective);
    if (!arm.objective.starts_with("dpo") || control == arms.end()) continue;
    const auto& shares = arm.own_error_shares;
    const double own =
        std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(arm.right.size());
    table.rows.push_back({arm.source, count_text(arm.scale), arm.objective,
                          percent_text(estimate_difference(arm.right, control->right), true), gap(arm),
                          gap(*control), strf("{:.0f}%", 100 * own)});
  }
  return table;
}

}  // namespace clocksmith
