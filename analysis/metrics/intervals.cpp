#include "analysis/metrics/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include <boost/math/distributions/students_t.hpp>

#include "core/text.hpp"

namespace clocksmith {
namespace {

double quantile(double freedom, double share) {
  return boost::math::quantile(boost::math::students_t(freedom), share);
}

// The variance of a mean, and the degrees of freedom of its estimate.
struct Variance {
  double value = 0;
  double freedom = INFINITY;

  Variance operator+(const Variance& other) const {
    const double sum = value + other.value;
    const double doubt = value * value / freedom + other.value * other.value / other.freedom;
    return {sum, doubt > 0 ? sum * sum / doubt : INFINITY};
  }
};

struct Spread {
  double mean = 0;
  double images = 0;
  double groups = 0;  // Kish's number: so many groups of one size would weigh as these do
  Variance from_seeds, from_images;
  double design_effect = 1;  // by how much the groups raise the variance from the images

  Variance total() const { return from_seeds + from_images; }
};

// The jackknife that leaves out one group at a time, which holds up where groups are few or uneven.
void allow_for_groups(std::span<const double> by_image, Clusters clusters, Spread& spread) {
  std::map<std::size_t, std::pair<double, double>> groups;  // the size, and the sum of the residuals
  for (std::size_t i = 0; i < by_image.size(); ++i) {
    auto& [size, residual] = groups[clusters[i]];
    size += 1;
    residual += by_image[i] - spread.mean;
  }
  if (groups.size() == by_image.size()) return;
  const auto count = static_cast<double>(groups.size());
  double sizes = 0;
  double jackknife = 0;
  for (const auto& [size, residual] : groups | std::views::values) {
    sizes += size * size;
    if (count > 1) jackknife += std::pow(residual / (spread.images - size), 2) * (count - 1) / count;
  }
  spread.groups = spread.images * spread.images / sizes;
  const double independent = spread.from_images.value;
  // Where the outcomes do not vary, the images of a group are taken to be perfectly correlated.
  const bool known = independent > 1e-18 && count > 1;
  spread.design_effect = known ? std::max(1.0, jackknife / independent) : spread.images / spread.groups;
  spread.from_images = {independent * spread.design_effect,
                        known ? std::max(1.0, spread.groups - 1) : INFINITY};
}

Spread spread_of(const Outcomes& outcomes, Clusters clusters) {
  const auto seeds = static_cast<double>(outcomes.size());
  const auto images = static_cast<double>(outcomes.at(0).size());
  std::vector<double> by_image(outcomes[0].size());
  std::vector<double> by_seed(outcomes.size());
  Spread spread{.images = images, .groups = images};
  for (std::size_t seed = 0; seed < by_seed.size(); ++seed) {
    for (std::size_t image = 0; image < by_image.size(); ++image) {
      by_image[image] += outcomes[seed].at(image) / seeds;
      by_seed[seed] += outcomes[seed][image];
    }
    by_seed[seed] /= images;
    spread.mean += by_seed[seed] / seeds;
  }
  const auto squares = [&](const std::vector<double>& means) {
    double sum = 0;
    for (const double mean : means) sum += (mean - spread.mean) * (mean - spread.mean);
    return sum;
  };
  if (seeds > 1) spread.from_seeds = {squares(by_seed) / (seeds - 1) / seeds, seeds - 1};
  spread.from_images = {squares(by_image) / images / images};
  if (!clusters.empty()) allow_for_groups(by_image, clusters, spread);
  return spread;
}

// The shares q with (p - q)² ≤ `square` + `weight` × (q(1 - q) - p(1 - p)). With a square of weight × p(1 -
// p), that is Wilson's interval.
Estimate score_interval(double p, double square, double weight) {
  const double lean = weight * (0.5 - p);
  const double half = std::sqrt(lean * lean + (1 + weight) * square);
  return {p, std::max(0.0, p + (lean - half) / (1 + weight)),
          std::min(1.0, p + (lean + half) / (1 + weight))};
}

Estimate wilson(double p, double weight) {
  return score_interval(p, weight * p * (1 - p), weight);
}

}  // namespace

Estimate estimate_accuracy(const Outcomes& right, Clusters clusters) {
  const Spread spread = spread_of(right, clusters);
  const double p = std::clamp(spread.mean, 0.0, 1.0);
  const auto weight_of = [&](const Variance& variance, double otherwise) {
    // The weight follows from the effective sample size: the number of independent trials with this variance.
    return std::pow(quantile(variance.freedom, 0.975), 2) *
           (variance.value > 1e-18 ? variance.value / (p * (1 - p)) : 1 / otherwise);
  };
  double weight = weight_of(spread.total(), spread.groups);
  if (spread.groups == spread.images) return wilson(p, weight);

  // The widest interval needed is that of perfect correlation within each group.
  weight =
      std::min(weight, weight_of(spread.from_seeds + Variance{p * (1 - p) / spread.groups}, spread.groups));
  // A sample of few groups may lack a group that is all wrong or all right. So away from the estimate, the
  // variance grows as it would for whole groups.
  const Estimate usual = wilson(p, weight);
  const Estimate wary = score_interval(p, weight * p * (1 - p), weight_of({}, spread.groups));
  return {p, std::min(usual.low, wary.low), std::max(usual.high, wary.high)};
}

double Difference::detectable(double level) const {
  return (quantile(freedom, 1 - level / 2) + quantile(freedom, 0.8)) * error;
}

Difference estimate_difference(const Outcomes& a, const Outcomes& b, Clusters clusters) {
  Outcomes differences = a;
  for (std::size_t seed = 0; seed < a.size(); ++seed) {
    for (std::size_t image = 0; image < a[seed].size(); ++image)
      differences[seed][image] -= b.at(seed).at(image);
  }
  const Spread spread = spread_of(differences, clusters);
  // Few disagreements do not prove equality. After Bonett and Price, one more is allowed for each way.
  const auto [variance, freedom] =
      spread.total() + Variance{2 * std::pow(spread.design_effect / spread.images, 2)};
  const double error = std::sqrt(variance);
  const double half = quantile(freedom, 0.975) * error;
  return {{spread.mean, std::max(-1.0, spread.mean - half), std::min(1.0, spread.mean + half)},
          error,
          freedom,
          2 * boost::math::cdf(boost::math::students_t(freedom), -std::abs(spread.mean) / error)};
}

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  std::vector<double> corrected(order.size());
  double highest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    highest = std::max(highest, p_values[order[rank]] * static_cast<double>(order.size() - rank));
    corrected[order[rank]] = std::min(1.0, highest);
  }
  return corrected;
}

std::string percent_text(const Estimate& estimate, bool sign) {
  const auto text = [&](double value) {
    return sign ? strf("{:+.1f}", 100 * value) : strf("{:.1f}", 100 * value);
  };
  return strf("{} [{}, {}]", text(estimate.value), text(estimate.low), text(estimate.high));
}

}  // namespace clocksmith
