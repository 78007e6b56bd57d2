#include "models/plain.hpp"

#include <ATen/CPUGeneratorImpl.h>

#include "models/time_decoder.hpp"

namespace clocksmith {
namespace {

class PlainReader final : public DecodingReader {
 public:
  PlainReader(const Json& config, at::Generator generator)
      : DecodingReader(config), stack_(*this, config.at("blocks"), config.at("image_size"), generator) {
    const std::int64_t width = config.at("width");
    projector_ = register_module("projector", std::make_shared<Dense>(stack_.outputs(), width, generator));
    add_decoder(width, config.at("harmonics"), config.at("angle_weight"), generator);
  }

  State encode(const Sight& sight) override {
    return {(*projector_)(stack_(standardised(sight.images))).relu().to(at::kFloat)};  // [batch, width]
  }

 private:
  ConvStack stack_;
  std::shared_ptr<Dense> projector_;
};

}  // namespace

Json plain_config() {
  return {{"name", "plain"},
          {"image_size", 64},
          {"blocks", ConvStack::Shapes{{16, 4, 2}, {32, 3, 2}, {32, 3, 1}, {64, 3, 2}, {96, 3, 2}}},
          {"width", 256},
          {"harmonics", 8},
          {"angle_weight", 2.0},
          {"mirror", true}};
}

std::shared_ptr<Reader> make_plain_reader(const Json& config, std::int64_t seed) {
  return std::make_shared<PlainReader>(config,
                                       at::detail::createCPUGenerator(static_cast<std::uint64_t>(seed)));
}

}  // namespace clocksmith
