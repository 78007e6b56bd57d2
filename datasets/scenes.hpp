#pragma once

#include <variant>

#include "core/answer.hpp"
#include "datasets/preset.hpp"
#include "render/wild/scene.hpp"

namespace clocksmith {

struct FlatScene {
  Clock clock;
  Effects effects;
};

/// The description of one picture, of either family of presets.
using Scene = std::variant<FlatScene, WildScene>;

Scene sample_scene(const Preset& preset, ClockTime time, const RandomStream& random);

/// What a label is made of.
struct Subject {
  Movement movement;
  Box box;  // in pixels, and within the image
};

/// The prominent clock in an image of that size, if the scene has one.
std::optional<Subject> subject_of(const Scene& scene, cv::Size size);

/// Those of the tags that restyling a picture leaves true.
Tags clock_tags(const Scene& scene);

Tags tags_of(const Scene& scene);

/// The picture in RGB. `output_from_frame` only scales and shifts.
cv::Mat picture_of(const Scene& scene, const Preset& preset, const Homography& output_from_frame,
                   cv::Size size);

std::string jpeg_of(const Scene& scene, const Preset& preset, int size, int quality);

/// Grey pictures that guide a diffusion model.
struct Guides {
  cv::Mat shapes;  // the clock alone, in greys that stand well apart whatever its own colours were
  cv::Mat hands;   // the hour and minute hands, white on black
};

Guides guides_of(const Scene& scene, const Preset& preset, int size);

}  // namespace clocksmith
