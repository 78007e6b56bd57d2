#include "analysis/intervals.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

#include "core/text.hpp"

namespace clocksmith {
namespace {

constexpr double normal_quantile = 1.959963984540054;

struct Spread {
  double mean = 0;
  double variance = 0;  // of the mean
  double quantile = normal_quantile;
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
  if (from_seeds > 0) {
    const double freedom = (seeds - 1) * std::pow(spread.variance / from_seeds, 2);
    spread.quantile = boost::math::quantile(boost::math::students_t(freedom), 0.975);
  }
  return spread;
}

}  // namespace

Estimate estimate_accuracy(const Outcomes& right) {
  const Spread spread = spread_of(right);
  const double p = std::clamp(spread.mean, 0.0, 1.0);
  // Wilson's interval, for the number of independent trials that would give this variance.
  const double trials =
      spread.variance > 1e-18 ? p * (1 - p) / spread.variance : static_cast<double>(right[0].size());
  const double weight = spread.quantile * spread.quantile / trials;
  const double middle = (p + weight / 2) / (1 + weight);
  const double half = std::sqrt(weight * p * (1 - p) + weight * weight / 4) / (1 + weight);
  return {p, std::max(0.0, middle - half), std::min(1.0, middle + half)};
}

Estimate estimate_difference(const Outcomes& a, const Outcomes& b) {
  Outcomes differences = a;
  for (std::size_t seed = 0; seed < a.size(); ++seed) {
    for (std::size_t image = 0; image < a[seed].size(); ++image)
      differences[seed][image] -= b.at(seed).at(image);
  }
  const Spread spread = spread_of(differences);
  // Few disagreements do not prove equality. After Bonett and Price, one more is allowed for each way.
  const auto images = static_cast<double>(a[0].size());
  const double half = spread.quantile * std::sqrt(spread.variance + 2 / (images * images));
  return {spread.mean, std::max(-1.0, spread.mean - half), std::min(1.0, spread.mean + half)};
}

std::string percent_text(const Estimate& estimate, bool sign) {
  const auto text = [&](double value) {
    return sign ? strf("{:+.1f}", 100 * value) : strf("{:.1f}", 100 * value);
  };
  return strf("{} [{}, {}]", text(estimate.value), text(estimate.low), text(estimate.high));
}

}  // namespace clocksmith
