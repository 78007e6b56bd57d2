#include "models/readers/plain.hpp"

#include "models/readers/built_in.hpp"
#include "models/readers/time_decoder.hpp"

namespace clocksmith {
namespace {

class PlainReader final : public DialReader {
 public:
  PlainReader(const Json& config, at::Generator generator)
      : DialReader(config), stack_(*this, config.at("blocks"), config.at("image_size"), generator) {
    const std::int64_t width = config.at("width");
    projector_ = register_module("projector", std::make_shared<Dense>(stack_.outputs(), width, generator));
    decoder_ = register_module(
        "decoder",
        std::make_shared<TimeDecoder>(width, config.at("harmonics"), config.at("angle_weight"), generator));
  }

 protected:
  std::unique_ptr<DialDistribution> forward(const at::Tensor& images) override {
    return (*decoder_)((*projector_)(stack_(standardised(images))).relu().to(at::kFloat));
  }

 private:
  ConvStack stack_;
  std::shared_ptr<Dense> projector_;
  std::shared_ptr<TimeDecoder> decoder_;
};

Json plain_config() {
  return {{"name", "plain"},
          {"image_size", 64},
          {"blocks", ConvStack::Shapes{{16, 4, 2}, {32, 3, 2}, {32, 3, 1}, {64, 3, 2}, {96, 3, 2}}},
          {"width", 256},
          {"harmonics", 8},
          {"angle_weight", 2.0},
          {"mirror", true}};
}

}  // namespace

const ReaderType& plain_readers() {
  static const BuiltInReaders type({plain_config()}, "harmonics", make_built_in<PlainReader>,
                                   built_in_traits(3e-5));
  return type;
}

}  // namespace clocksmith
