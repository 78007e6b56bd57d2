#include "augment/view.hpp"

#include <catch2/catch_test_macros.hpp>
#include <opencv2/core.hpp>

#include "augment/effects.hpp"

namespace clocksmith {

TEST_CASE("a box is cut with its margin, inside the image") {
  CHECK(plan_crop({640, 480}, Box{100, 200, 50, 100}, {Framing::box, 64}).source ==
        cv::Rect(96, 192, 58, 116));
  CHECK(plan_crop({100, 100}, Box{0, 50, 50, 50}, {Framing::box, 64}).source == cv::Rect(0, 46, 54, 54));
}

TEST_CASE("a whole image keeps its shape") {
  const Crop crop = plan_crop({640, 320}, Box{1, 1, 9, 9}, {Framing::whole, 64});
  CHECK(crop.source == cv::Rect(0, 0, 640, 320));
  CHECK(crop.target == cv::Rect(0, 16, 64, 32));
  CHECK(plan_crop({5000, 1}, std::nullopt, {Framing::box, 64}).target.size() == cv::Size(64, 1));
}

TEST_CASE("shrinking averages fine detail and does not alias") {
  for (const int size : {256, 301, 999}) {
    cv::Mat stripes(size, size, CV_8UC3, cv::Scalar::all(0));
    for (int x = 0; x < size; x += 2) stripes.col(x).setTo(200);
    const cv::Mat view = cut_view(stripes, plan_crop(stripes.size(), std::nullopt, {Framing::whole, 64}), 64);
    CHECK(cv::norm(view, cv::Mat(view.size(), view.type(), cv::Scalar::all(100)), cv::NORM_INF) <= 25);
  }
}

TEST_CASE("noise has its amplitude and no bias") {
  const cv::Mat noisy =
      apply_effects({.noise = 10}, cv::Mat(224, 224, CV_8UC4, cv::Scalar::all(100)), {224, 224}, {224, 224});
  cv::Scalar mean;
  cv::Scalar spread;
  cv::meanStdDev(noisy, mean, spread);
  CHECK(std::abs(mean[0] - 100) < 0.2);
  CHECK(std::abs(spread[0] - 10 / std::sqrt(3.0)) < 0.2);
}

}  // namespace clocksmith
