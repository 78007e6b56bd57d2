#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <opencv2/imgproc.hpp>

#include "datasets/rendered/wild_scene.hpp"
#include "image/image.hpp"
#include "render/wild/colours.hpp"
#include "render/wild/sample.hpp"
#include "tests/support/helpers.hpp"

namespace clocksmith {
namespace {

const View whole{Framing::whole, 160};

Renderer wild(const std::string& changes = {}) {
  return {preset_with("base = \"wild\"\n" + changes), {.size = 160}};
}

WildScene scene_of(const Renderer& renderer, std::size_t index) {
  return dynamic_cast<WildScene&>(*renderer.scene(index));
}

// How many pixels differ clearly.
int changed(const cv::Mat& a, const cv::Mat& b) {
  cv::Mat difference;
  cv::absdiff(a, b, difference);
  return cv::countNonZero(difference.reshape(1) > 6);
}

}  // namespace

TEST_CASE("a wild clock's hands lie along its keypoints, and those show its label") {
  const Renderer renderer = wild(GENERATE(
      "camera = { rotated = 0.2, flipped = 0.2 }",
      "camera = { sideways = 1, cut = 0.5 }\nhands = { alike = 0.5, ornate = 0.5, unmatched = 0.5 }"));
  for (std::size_t index = 0; index < 400; ++index) {
    CAPTURE(index);
    const WildScene scene = scene_of(renderer, index);
    const Record record = renderer.record(index, scene);
    const Pose pose = record.pose.value();
    const cv::Matx33d dial_from_image = cv::Matx33d(pose.image_from_dial.m.data()).inv();
    const ClockTime time = record.label.truth.time().value();
    const cv::Mat hands = renderer.guides(scene).hands;
    for (const std::size_t hand : {1U, 2U}) {
      const Point tip = pose.keypoints.at(hand);
      const cv::Vec3d p = dial_from_image * cv::Vec3d(tip.x, tip.y, 1);
      const double degrees = std::atan2(p[0] / p[2], -p[1] / p[2]) * 180 / std::numbers::pi;
      CHECK(std::abs(std::remainder(degrees - (hand == 1 ? time.index() / 2.0 : 6.0 * time.minute()), 360)) <
            (hand == 1 ? 10.3 : 3));
      const Point on_hand = pose.keypoints[0] + (tip - pose.keypoints[0]) * 0.85;
      CHECK(cv::sum(hands(cv::Rect(cvFloor(on_hand.x) - 1, cvFloor(on_hand.y) - 1, 3, 3) &
                          cv::Rect(0, 0, 160, 160)))[0] > 40);
    }
  }
}

TEST_CASE("both hands of a wild clock show, and can be told apart") {
  const Renderer renderer = wild("light.occlusion = 0.5\ndamage = { noise = 0, jpeg = 0 }");
  for (std::size_t index = 0; index < 400; ++index) {
    CAPTURE(index);
    const WildScene scene = scene_of(renderer, index);
    const WildClock clock = scene.description.clock.value();
    const Movement& movement = clock.movement;
    CHECK(movement.hour_hand.length <= 0.83 * movement.minute_hand.length);
    CHECK(movement.hour_hand.width >= movement.minute_hand.width);
    CHECK(contrast(movement.minute_hand.colour, clock.dial.face) > 0.19);
    const View close{Framing::box, 224};
    const cv::Mat picture = renderer.view(scene, close);
    for (const auto hand : {&Movement::hour_hand, &Movement::minute_hand}) {
      WildScene without = scene;
      Hand& gone = without.description.clock.value().movement.*hand;
      gone.length = gone.tail = gone.width = 0.01;
      CHECK(changed(picture, renderer.view(without, close)) > 30);
    }
  }
}

TEST_CASE("hands have the width, the lengths and the colours that a preset gives, and still stand out") {
  const Renderer given = wild(
      R"(hands = { width = 0.03, length = [0.5, 0.6], hour_length = 0.9, colours = ["#FF0000", "#808080"] })");
  const Renderer stored = renderer_of(rendered_set("", given, 1)->origin());
  int red = 0;
  for (std::size_t index = 0; index < 400; ++index) {
    CAPTURE(index);
    const WildClock clock = scene_of(stored, index).description.clock.value();
    const Hand& minute = clock.movement.minute_hand;
    CHECK(minute.width == 0.03);
    CHECK(std::abs(minute.length - 0.55) <= 0.05);
    CHECK(std::abs(clock.movement.hour_hand.length / minute.length - 0.9) < 1e-9);
    CHECK((minute.colour.r == 1 ? minute.colour.g == 0 : minute.colour.g == 128 / 255.0));
    CHECK(contrast(minute.colour, clock.dial.face) > 0.349);
    red += minute.colour.r == 1 ? 1 : 0;
  }
  CHECK(std::abs(red - 200) < 40);
  CHECK_THROWS(wild(R"(hands.colours = ["reddish"])"));
  CHECK_THROWS(wild("hands.hour_length = 1"));
}

TEST_CASE("each switch of the wild presets shows in the pixels") {
  const auto preset = load_preset("wilder");
  const Renderer renderer(preset, {.size = 160});
  for (const auto& item : preset->settings.items()) {
    if (!item.value().is_number() || item.key() == "surroundings.photo") continue;
    CAPTURE(item.key());
    const auto with = [&](double value) {
      WildStyle style;
      for (const Field& field : fields_of(style)) {
        if (!field.optional) field.set(preset->settings.at(field.name));
      }
      style.light.night = style.scene.chance = 0.5;
      const Fields fields = fields_of(style);
      std::ranges::find(fields, item.key(), &Field::name)->set(value);
      return style;
    };
    const double usual = item.value();
    const WildStyle off = with(0);
    const WildStyle on = with(usual > 1 ? usual * (std::ranges::count(item.key(), '.') > 1 ? 10 : 1) : 1);
    bool shows = false;
    for (std::uint64_t index = 0; index < 200 && !shows; ++index) {
      const auto drawn = [&](const WildStyle& style) {
        return WildScene(sample_wild_scene(style, {3, 10}, RandomStream(index)));
      };
      shows = changed(renderer.view(drawn(off), whole), renderer.view(drawn(on), whole)) > 0;
    }
    CHECK(shows);
  }
}

TEST_CASE("a stored wild picture is what training draws for itself") {
  const Renderer renderer = wild();
  for (std::size_t index = 0; index < 30; ++index) {
    const WildScene scene = scene_of(renderer, index);
    CHECK(cv::norm(renderer.view(scene, whole), decode_image(renderer.jpeg(scene)), cv::NORM_L1) /
              (160 * 160 * 3) <
          6);
  }
}

TEST_CASE(
    "in a scene, other clocks are smaller and clear of the prominent one, and empty ones say NO CLOCK") {
  const Renderer renderer = wild("scene = { chance = 1, others = 0.5, empty = 0.2 }");
  std::size_t others = 0;
  int empty = 0;
  for (std::size_t index = 0; index < 1000; ++index) {
    const WildScene scene = scene_of(renderer, index);
    CHECK(scene.description.clock.has_value() != (renderer.label(scene).truth == Answer::no_clock()));
    empty += scene.description.clock ? 0 : 1;
    for (const WildClock& other : scene.description.others) {
      const Box main = scene.description.clock.value().extent(scene.description.clock.value().case_size);
      const Box box = other.extent(other.case_size);
      CHECK(std::max(box.width, box.height) < 0.56 * std::max(main.width, main.height));
      CHECK((cv::Rect2f(box.x, box.y, box.width, box.height) &
             cv::Rect2f(main.x, main.y, main.width, main.height))
                .empty());
      ++others;
    }
  }
  CHECK(std::abs(empty - 200) < 50);
  CHECK(others > 200);
}

TEST_CASE("a decoy is labelled NO CLOCK, and has no box or pose") {
  const Renderer renderer = wild("scene.decoy = 0.3");
  int decoys = 0;
  for (std::size_t index = 0; index < 1000; ++index) {
    const WildScene scene = scene_of(renderer, index);
    const Record record = renderer.record(index, scene);
    const bool clock = record.label.truth != Answer::no_clock();
    CHECK(record.label.box.has_value() == clock);
    CHECK(record.pose.has_value() == clock);
    CHECK((scene.description.jumble || !scene.description.decoys.empty()) != clock);
    decoys += clock ? 0 : 1;
  }
  CHECK(std::abs(decoys - 300) < 50);
}

}  // namespace clocksmith
