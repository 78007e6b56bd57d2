#include "datasets/renderer.hpp"

#include <opencv2/imgproc.hpp>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "datasets/jpeg.hpp"
#include "render/draw.hpp"
#include "render/sample.hpp"

namespace clocksmith {
namespace {

class RenderedSet final : public Dataset {
 public:
  RenderedSet(std::string name, Renderer renderer, std::size_t count)
      : Dataset({std::move(name), "rendered", renderer.description()}),
        renderer_(std::move(renderer)),
        stream_(stream_key(renderer_.settings().seed, renderer_.settings().split)),
        count_(count) {}

  std::size_t size() const override { return count_; }
  Label label(std::size_t index) const override { return renderer_.label(renderer_.scene(index)); }
  std::string split(std::size_t /*index*/) const override { return renderer_.settings().split; }
  std::optional<Draw> draw(std::size_t index) const override { return Draw{stream_, index}; }

  Record record(std::size_t index) const override {
    Record record = renderer_.record(index, renderer_.scene(index));
    record.split = split(index);
    return record;
  }

  void read_images(Indices indices, const ImageSink& sink) const override {
    parallel_each(indices.size(),
                  [&](std::size_t i) { sink(i, renderer_.jpeg(renderer_.scene(indices[i]))); });
  }

  void read_views(Indices indices, View view, const ViewSink& sink) const override {
    parallel_each(indices.size(),
                  [&](std::size_t i) { sink(i, renderer_.view(renderer_.scene(indices[i]), view)); });
  }

 private:
  Renderer renderer_;
  std::uint64_t stream_;
  std::size_t count_;
};

}  // namespace

std::uint64_t stream_key(std::int64_t seed, std::string_view split) {
  return RandomStream(static_cast<std::uint64_t>(seed)).fork("clocks").fork(split).bits();
}

std::string rendered_id(std::size_t index) {
  return strf("clock_{:09}", index);
}

Renderer::Renderer(std::shared_ptr<const Preset> preset, RenderSettings settings)
    : preset_(std::move(preset)),
      settings_(std::move(settings)),
      stream_(stream_key(settings_.seed, settings_.split)) {}

ClockTime Renderer::time(std::size_t index) const {
  return {0, stream_.fork(index).fork("time").integer(0, ClockTime::positions - 1)};
}

Scene Renderer::scene(std::size_t index) const {
  const RandomStream random = stream_.fork(index);
  return {sample_clock(preset_->style, time(index), random),
          sample_effects(preset_->effects, random.fork("effects"))};
}

Homography Renderer::image_from_dial(const Scene& scene) const {
  const auto size = static_cast<double>(settings_.size);
  return Homography::scaling(size, size) * scene.clock.frame_from_dial;
}

Label Renderer::label(const Scene& scene) const {
  const auto size = static_cast<double>(settings_.size);
  return {Answer(scene.clock.time), bounding_box(scene.clock, image_from_dial(scene)).clamped(size, size)};
}

Record Renderer::record(std::size_t index, const Scene& scene) const {
  const Homography map = image_from_dial(scene);
  Tags tags = style_tags(scene.clock);
  for (auto& tag : effect_tags(scene.effects)) tags.push_back(std::move(tag));
  return {rendered_id(index), {}, label(scene), Pose{keypoints(scene.clock, map), map}, std::move(tags)};
}

// Draws at the size that the effects ask for, which may be less than `size`.
cv::Mat Renderer::paint(const Scene& scene, const Homography& output_from_frame, cv::Size size,
                        bool ycbcr) const {
  const cv::Size2d frame(output_from_frame.m[0], output_from_frame.m[4]);
  cv::Mat drawn(drawing_size(scene.effects, size, frame), CV_8UC4);
  const auto drawn_from_output =
      Homography::scaling(1.0 * drawn.cols / size.width, 1.0 * drawn.rows / size.height);
  Canvas canvas({drawn.data, drawn.cols, drawn.rows},
                drawn_from_output * output_from_frame * scene.clock.frame_from_dial,
                {scene.effects.gain, ycbcr, !hides_aliasing(scene.effects, frame)});
  draw_clock(scene.clock, preset_->fonts, canvas);
  return drawn;
}

std::string Renderer::jpeg(const Scene& scene) const {
  const auto size = static_cast<int>(settings_.size);
  const cv::Size even(size + size % 2, size + size % 2);
  const cv::Mat drawn = paint(scene, Homography::scaling(size, size), even, true);
  return encode_jpeg(apply_effects_to_planes(scene.effects, drawn, even), {size, size}, jpeg_quality);
}

cv::Mat Renderer::view(const Scene& scene, View view) const {
  const auto size = static_cast<int>(settings_.size);
  const cv::Size output(view.size, view.size);
  const Homography view_from_frame =
      plan_crop({size, size}, label(scene).box, view).view_from_image() * Homography::scaling(size, size);
  const cv::Mat drawn = paint(scene, view_from_frame, output, false);
  cv::Mat rgb;
  cv::cvtColor(apply_effects(scene.effects, drawn, output, {view_from_frame.m[0], view_from_frame.m[4]}), rgb,
               cv::COLOR_RGBA2RGB);
  return rgb;
}

Json Renderer::description() const {
  Digest fingerprint;
  for (const Font& font : preset_->fonts) fingerprint.add_value(font.checksum());
  const Renderer probe(preset_, {.size = 160, .split = "probe"});
  for (std::size_t i = 0; i < 24; ++i) fingerprint.add(probe.jpeg(probe.scene(i)));
  return {{"size", settings_.size},  {"seed", settings_.seed},         {"stream", settings_.split},
          {"quality", jpeg_quality}, {"renderer", fingerprint.text()}, {"preset", preset_->settings}};
}

Renderer renderer_of(const Origin& origin) {
  const Json& settings = origin.settings;
  Renderer renderer(preset_from(settings.at("preset")),
                    {settings.at("size").get<std::int64_t>(), settings.at("seed").get<std::int64_t>(),
                     settings.at("stream").get<std::string>()});
  if (renderer.description().at("renderer") != settings.at("renderer")) {
    throw InputError(strf("{} was drawn by another version of the renderer. Generate it again with this one.",
                          origin.name));
  }
  return renderer;
}

DatasetPtr rendered_set(std::string name, Renderer renderer, std::size_t count) {
  return std::make_shared<RenderedSet>(std::move(name), std::move(renderer), count);
}

}  // namespace clocksmith
