#include "models/tiny.hpp"

#include <ATen/CPUGeneratorImpl.h>

#include "models/time_decoder.hpp"

namespace clocksmith {
namespace {

struct TinyConfig {
  std::string name = "tiny";
  int image_size = 64;
  // Channels, kernel and stride.
  std::vector<std::array<std::int64_t, 3>> blocks{{16, 4, 2}, {32, 3, 2}, {32, 3, 1}, {64, 3, 2}, {96, 3, 2}};
  std::int64_t width = 256;
  std::int64_t harmonics = 8;
  double angle_weight = 2;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TinyConfig, name, image_size, blocks, width, harmonics,
                                                angle_weight)

class TinyReader final : public Reader {
 public:
  TinyReader(TinyConfig config, at::Generator generator) : config_(std::move(config)) {
    std::int64_t channels = 3;
    std::int64_t size = config_.image_size;
    for (const auto& [outputs, kernel, stride] : config_.blocks) {
      const auto block =
          std::make_shared<ConvBlock>(channels, ConvBlock::Shape{outputs, kernel, stride}, generator);
      blocks_.push_back(register_module("block" + std::to_string(blocks_.size()), block));
      channels = outputs;
      size /= stride;
    }
    projector_ = register_module("projector",
                                 std::make_shared<Dense>(channels * size * size, config_.width, generator));
    decoder_ = register_module("decoder",
                               std::make_shared<TimeDecoder>(config_.width, config_.harmonics, generator));
  }

  Json config() const override { return config_; }
  int image_size() const override { return config_.image_size; }

  at::Tensor encode(const at::Tensor& images) override {
    // Each image is brought to mean 0 and spread 1, so that exposure and contrast do not matter.
    const at::Tensor pixels = images.permute({0, 2, 3, 1}).contiguous();
    at::Tensor x = at::layer_norm(pixels, pixels.sizes().slice(1), {}, {}, 1e-4).permute({0, 3, 1, 2});
    for (const auto& block : blocks_) x = (*block)(x);
    return (*projector_)(x.permute({0, 2, 3, 1}).flatten(1)).relu().to(at::kFloat);  // [batch, width]
  }

  at::Tensor log_probs(const at::Tensor& state, const at::Tensor& answers) override {
    return decoder_->log_probs(state, answers);
  }
  Decoded decode(const at::Tensor& state) override { return decoder_->decode(state); }

  at::Tensor own_loss(const at::Tensor& state, const at::Tensor& truths) override {
    return decoder_->angle_loss(state, truths) * config_.angle_weight;
  }

 private:
  TinyConfig config_;
  std::vector<std::shared_ptr<ConvBlock>> blocks_;
  std::shared_ptr<Dense> projector_;
  std::shared_ptr<TimeDecoder> decoder_;
};

}  // namespace

std::shared_ptr<Reader> make_tiny_reader(const Json& config, std::int64_t seed) {
  return std::make_shared<TinyReader>(config.get<TinyConfig>(),
                                      at::detail::createCPUGenerator(static_cast<std::uint64_t>(seed)));
}

}  // namespace clocksmith
