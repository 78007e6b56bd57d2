#include "models/readers/orientation.hpp"

#include <numbers>

namespace clocksmith {
namespace {

constexpr double radians_a_minute = std::numbers::pi / 30;

// A homography puts the dial's point z at centre + Jz / (1 + g·z). This is Jz and g·z for one landmark.
struct Spoke {
  at::Tensor way, depth;
};

// From the offsets of that landmark and of the opposite one.
Spoke spoke_to(const at::Tensor& ahead, const at::Tensor& behind) {
  const at::Tensor near = ahead.norm(2, 1, true);
  const at::Tensor far = behind.norm(2, 1, true);
  const at::Tensor depth = (far - near) / (far + near + 1e-9);
  return {ahead * (1 + depth), depth};
}

}  // namespace

UprightTruth upright_truth(const at::Tensor& landmarks) {
  const at::Tensor known = landmarks.slice(1, -1);
  const auto points = landmarks.slice(1, 0, -1).unflatten(1, {-1, 2}).unbind(1);
  const at::Tensor& centre = points[0];
  const Spoke right = spoke_to(points[2] - centre, points[4] - centre);
  const Spoke up = spoke_to(points[1] - centre, points[3] - centre);
  const auto across = [](const Spoke& spoke) { return spoke.way.narrow(1, 0, 1); };
  const auto down = [](const Spoke& spoke) { return spoke.way.narrow(1, 1, 1); };
  const at::Tensor flipped = (down(right) * across(up) - across(right) * down(up)).lt(0).to(at::kFloat);
  const at::Tensor sign = 1 - 2 * flipped;
  const at::Tensor twelve = at::atan2(across(up), sign * across(right));
  const auto landmark = [&](const at::Tensor& rightward, const at::Tensor& upward) {
    return centre +
           (right.way * rightward + up.way * upward) / (1 + right.depth * rightward + up.depth * upward);
  };
  const at::Tensor sin = twelve.sin();
  const at::Tensor cos = twelve.cos();
  return {at::cat({centre, landmark(-sign * sin, cos), landmark(sign * cos, sin), landmark(sign * sin, -cos),
                   landmark(-sign * cos, -sin), known},
                  1),
          twelve.squeeze(1) / radians_a_minute, flipped.squeeze(1)};
}

at::Tensor upright_from_dial(const at::Tensor& orientations) {
  const at::Tensor angle = orientations.to(at::kFloat) * radians_a_minute;
  const at::Tensor sign = 1 - 2 * orientations.ge(60).to(at::kFloat);
  const at::Tensor zero = at::zeros_like(angle);
  return at::stack({sign * angle.cos(), -angle.sin(), zero, sign * angle.sin(), angle.cos(), zero, zero, zero,
                    zero + 1},
                   1)
      .view({-1, 3, 3});
}

at::Tensor OrientationPrior::log_probs(const at::Tensor& loose) const {
  const at::Tensor degrees = ((at::arange(60, loose.options()) + 30).remainder(60) - 30) * 6;
  const auto bell = [&](double spread) { return ((degrees / spread).square() / -2).softmax(0); };
  const at::Tensor usual = (1 - leaning - turned) * bell(lean) + leaning * bell(3 * lean) + turned / 60;
  const at::Tensor angle = (1 - loose) * usual + loose / 60;
  return at::cat({angle * (1 - flipped), angle * flipped}, 1).log();
}

OrientedScores OrientedScores::mirrored() const {
  const auto reversed = [](const at::Tensor& circle) { return circle.flip(-1).roll(1, -1); };
  return {reversed(hour), reversed(minute), reversed(twelve.unflatten(1, {2, 60})).flip(1).flatten(1)};
}

at::Tensor OrientedScores::joint(const at::Tensor& times) const {
  const at::Tensor codes = at::arange(orientation_count, times.options());
  const at::Tensor steps = times.unsqueeze(2) * (1 - 2 * codes.ge(60));
  const auto at_places = [&](const at::Tensor& scores, const at::Tensor& places) {
    return scores.gather(1, places.remainder(scores.size(1)).flatten(1).expand({scores.size(0), -1}))
        .unflatten(1, {-1, orientation_count});
  };
  return twelve.unsqueeze(1) + at_places(hour, steps + 12 * codes) + at_places(minute, steps + codes);
}

// With the twelve at θ and the minute hand at n, the hour hand is at 11θ + n, give or take whole hours.
at::Tensor OrientedScores::total() const {
  const at::Tensor n = at::arange(60, hour.options().dtype(at::kLong));
  const at::Tensor any_hour = hour.unflatten(1, {12, 60}).logsumexp(1);
  const at::Tensor terms =
      any_hour.index_select(1, (11 * n.unsqueeze(1) + n).remainder(60).flatten()).unflatten(1, {60, 60}) +
      minute.unsqueeze(1) + twelve.unflatten(1, {2, 60}).logsumexp(1).unsqueeze(2);
  return terms.flatten(1).logsumexp(1, true);
}

}  // namespace clocksmith
