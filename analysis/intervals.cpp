#include "analysis/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

#include "core/text.hpp"

namespace clocksmith {
namespace {

double quantile(double freedom, double share) {
  return boost::math::quantile(boost::math::students_t(freedom), share);
}

struct Spread {
  double mean = 0;
  double variance = 0;  // of the mean
  double freedom = INFINITY;
};

Spread spread_of(const Outcomes& outcomes) {
  const auto seeds = static_cast<double>(outcomes.size());
  const auto images = static_cast<double>(outcomes.at(0).size());
  std::vector<double> by_image(outcomes[0].size());
  std::vector<double> by_seed(outcomes.size());
  Spread spread;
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
  const double from_seeds = seeds > 1 ? squares(by_seed) / (seeds - 1) / seeds : 0;
  spread.variance = squares(by_image) / images / images + from_seeds;
  if (from_seeds > 0) spread.freedom = (seeds - 1) * std::pow(spread.variance / from_seeds, 2);
  return spread;
}

}  // namespace

Estimate estimate_accuracy(const Outcomes& right) {
  const Spread spread = spread_of(right);
  const double p = std::clamp(spread.mean, 0.0, 1.0);
  // Wilson's interval, for the number of independent trials that would give this variance.
  const double trials =
      spread.variance > 1e-18 ? p * (1 - p) / spread.variance : static_cast<double>(right[0].size());
  const double weight = std::pow(quantile(spread.freedom, 0.975), 2) / trials;
  const double middle = (p + weight / 2) / (1 + weight);
  const double half = std::sqrt(weight * p * (1 - p) + weight * weight / 4) / (1 + weight);
  return {p, std::max(0.0, middle - half), std::min(1.0, middle + half)};
}

double Difference::detectable(double level) const {
  return (quantile(freedom, 1 - level / 2) + quantile(freedom, 0.8)) * error;
}

Difference estimate_difference(const Outcomes& a, const Outcomes& b) {
  Outcomes differences = a;
  for (std::size_t seed = 0; seed < a.size(); ++seed) {
    for (std::size_t image = 0; image < a[seed].size(); ++image)
      differences[seed][image] -= b.at(seed).at(image);
  }
  const Spread spread = spread_of(differences);
  // Few disagreements do not prove equality. After Bonett and Price, one more is allowed for each way.
  const auto images = static_cast<double>(a[0].size());
  const double variance = spread.variance + 2 / (images * images);
  const double error = std::sqrt(variance);
  const double freedom =
      std::isinf(spread.freedom) ? spread.freedom : spread.freedom * std::pow(variance / spread.variance, 2);
  const double half = quantile(freedom, 0.975) * error;
  return {{spread.mean, std::max(-1.0, spread.mean - half), std::min(1.0, spread.mean + half)},
          error,
          freedom,
          2 * boost::math::cdf(boost::math::students_t(freedom), -std::abs(spread.mean) / error)};
}

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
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
