#include "models/readers/orientation.hpp"

#include <catch2/catch_test_macros.hpp>

#include "core/random.hpp"
#include "models/catalogue.hpp"

namespace clocksmith {
namespace {

OrientedScores random_scores() {
  at::manual_seed(0);
  const auto noise = [](std::int64_t count) { return 3 * at::randn({2, count}, at::kDouble); };
  return {noise(720), noise(60), noise(orientation_count)};
}

at::Tensor times_of(const OrientedScores& scores) {
  return scores.joint(at::arange(720, at::kLong).unsqueeze(0)).logsumexp(2) - scores.total();
}

at::Tensor landmarks_of(const Homography& image_from_dial) {
  std::vector<double> row;
  for (const Point& p : dial_landmarks) row.insert(row.end(), {image_from_dial(p).x, image_from_dial(p).y});
  row.push_back(1);
  return at::tensor(row).to(at::kFloat).unsqueeze(0);
}

}  // namespace

TEST_CASE("a time's probability is the sum over orientations that a loop gives") {
  const OrientedScores scores = random_scores();
  const auto hour = scores.hour.accessor<double, 2>();
  const auto minute = scores.minute.accessor<double, 2>();
  const auto twelve = scores.twelve.accessor<double, 2>();
  const at::Tensor expected = at::zeros({2, 720}, at::kDouble);
  auto sums = expected.accessor<double, 2>();
  for (int row = 0; row < 2; ++row) {
    for (int time = 0; time < 720; ++time) {
      for (int code = 0; code < 120; ++code) {
        // In half degrees from the image's up.
        const auto seen_at = [&](int half_degrees) {
          return (code % 60 * 12 + (code < 60 ? half_degrees : 720 - half_degrees)) % 720;
        };
        sums[row][time] += std::exp(twelve[row][code] + hour[row][seen_at(time)] +
                                    minute[row][seen_at(time % 60 * 12) / 12]);
      }
    }
  }
  CHECK(at::allclose(times_of(scores).exp(), expected / expected.sum(1, true), 1e-9, 0));
}

TEST_CASE("the scores of a mirror image give every time the same probability") {
  const OrientedScores scores = random_scores();
  CHECK_FALSE(at::equal(scores.mirrored().hour, scores.hour));
  CHECK(at::allclose(times_of(scores.mirrored()), times_of(scores), 1e-9));
}

TEST_CASE("the upright frame and the orientation are found again from any dial's landmarks") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    RandomStream random(seed);
    // Its vertical through the centre is the image's.
    const Homography centred{{random.uniform({0.3, 0.9}), 0, 0, random.within(0.4),
                              random.uniform({0.3, 0.9}), 0, random.within(0.15), random.within(0.15), 1}};
    const Homography image_from_upright =
        Homography::scaling(1, 1, {random.within(0.3), random.within(0.3)}) * centred;
    const int code = random.integer(0, 119);
    const Point up = minute_direction(code % 60);
    const double sign = code < 60 ? 1 : -1;
    Homography turn{{-up.y * sign, -up.x, 0, up.x * sign, -up.y, 0, 0, 0, 1}};
    CHECK(at::allclose(upright_from_dial(at::tensor({code}, at::kLong)).to(at::kDouble),
                       at::from_blob(turn.m.data(), {1, 3, 3}, at::kDouble), 0, 1e-5));

    const UprightTruth found = upright_truth(landmarks_of(image_from_upright * turn));
    CHECK(at::allclose(found.landmarks, landmarks_of(image_from_upright), 0, 1e-4));
    CHECK(std::abs(std::remainder(found.twelve.item<double>() - code, 60)) < 1e-3);
    CHECK(found.flipped.item<double>() == (code < 60 ? 0 : 1));
  }
  CHECK(upright_truth(at::zeros({1, 11})).landmarks.eq(0).all().item<bool>());
}

TEST_CASE("the prior has the shares that it is given") {
  const OrientationPrior prior{.lean = 5, .leaning = 0.1, .turned = 0.06, .flipped = 0.01};
  const at::Tensor shares = prior.log_probs(at::tensor({0.0F, 0.5F}).unsqueeze(1)).exp();
  CHECK(at::allclose(shares.sum(1), at::ones({2})));
  CHECK(at::allclose(shares.slice(1, 60).sum(1), at::full({2}, 0.01)));
  CHECK(at::allclose(shares.select(1, 30), at::tensor({0.06F, 0.53F}) * 0.99 / 60));
}

TEST_CASE("the oriented reader's answers add up to 1, and each is the same alone as in the table") {
  const auto reader = new_reader("oriented", {}, 0);
  reader->eval();
  at::manual_seed(0);
  const auto policy = reader->encode({at::rand({3, 3, 128, 128})});
  const at::Tensor answers = at::tensor({0, 720, 719, 59, 360, 1}, at::kLong).view({3, 2});
  CHECK(at::allclose(policy->table().exp().sum(1), at::ones({3}), 1e-4));
  CHECK(at::allclose(policy->log_probs(answers), policy->table().gather(1, answers)));
}

}  // namespace clocksmith
