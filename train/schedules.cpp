#include "train/schedules.hpp"

#include <algorithm>

#include "train/objectives/objective.hpp"

namespace clocksmith {
namespace {

// Where the dial's landmarks are in the augmented view.
Landmarks landmarks_in(const Pose& pose, const Label& label, View view, const Jitter& jitter, bool mirrored) {
  Homography input_from_output;
  std::ranges::copy(jitter.input_from_output, input_from_output.m.begin());
  const Homography output_from_dial =
      input_from_output.inverse() * Homography::scaling(2.0 / view.size, 2.0 / view.size, {-1, -1}) *
      plan_crop({pose.image_size, pose.image_size}, label.box, view).view_from_image() *
      pose.image_from_dial * Homography::scaling(mirrored ? -1 : 1, 1);
  Landmarks landmarks{};
  for (std::size_t i = 0; i < dial_landmarks.size(); ++i) {
    const Point p = output_from_dial(dial_landmarks[i]);
    landmarks[2 * i] = static_cast<float>(p.x);
    landmarks[2 * i + 1] = static_cast<float>(p.y);
  }
  landmarks.back() = 1;
  return landmarks;
}

}  // namespace

std::size_t item_at(const RandomStream& order, std::size_t count, std::int64_t position) {
  const auto at = static_cast<std::uint64_t>(position);
  return shuffled(order.fork(at / count), count, at % count);
}

Schedule labelled_examples(const ImageFeed& feed, const Reader& reader, const TrainSettings& settings,
                           std::string_view purpose) {
  const RandomStream random = settings.stream(purpose);
  // On pairs, a reader that finds the twelve keeps its prior for photos, which few turned or flipped clocks
  // fit.
  const bool as_they_are = reader.turned_share() && settings.objective->uses_pairs();
  return
      [&data = feed.data(), view = feed.view(), mirrors = reader.mirrors() && !as_they_are,
       turned = as_they_are ? std::nullopt : reader.turned_share(), strength = settings.optimisation.augment,
       order = random.fork("order"), jitters = random.fork("jitter")](std::int64_t position) {
        const std::size_t image = item_at(order, data.size(), position);
        const RandomStream own = jitters.fork(static_cast<std::uint64_t>(position));
        const Label label = data.label(image);
        Example example{image, sample_jitter(own, strength), {label.truth.code()}};
        if (auto angle = own.fork("turn"); turned && strength > 0 && angle.chance(*turned))
          turn(example.jitter, {angle.within(180)});
        const bool mirrored = mirrors && own.fork("mirror").chance(0.5);
        if (mirrored) mirror(example.jitter);
        const bool relabelled = mirrored && !turned;
        if (const auto time = label.truth.time(); time && relabelled)
          example.answers[0] = ClockTime(0, -time->index()).index();
        if (const auto pose = view.is_square() ? data.pose(image) : std::nullopt)
          example.landmarks = landmarks_in(*pose, label, view, example.jitter, relabelled);
        return example;
      };
}

}  // namespace clocksmith
