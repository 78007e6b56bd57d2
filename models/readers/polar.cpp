#include "models/readers/polar.hpp"

#include "models/readers/built_in.hpp"
#include "models/readers/polar_trunk.hpp"
#include "models/readers/rectifier.hpp"

namespace clocksmith {
namespace {

class PolarDistribution final : public DialDistribution {
 public:
  // The hands' scores are [batch, 720] and [batch, 60].
  PolarDistribution(const Rectifier& rectifier, Rectifier::Output dial, at::Tensor hour, at::Tensor minute)
      : rectifier_(rectifier), dial_(std::move(dial)), hour_(std::move(hour)), minute_(std::move(minute)) {
    // A time's logit is the sum of its two hands' scores, so the hands must agree.
    const at::Tensor times = (hour_ + minute_.repeat({1, 12})).log_softmax(1);
    table_ = at::cat({times - at::softplus(dial_.absent), -at::softplus(-dial_.absent)}, 1);
  }

  at::Tensor table() override { return table_; }
  at::Tensor dials() override { return dial_.maps.back(); }

  // Each hand must also be found without the other's help, and the dial where the renderer put it.
  at::Tensor auxiliary_loss(const at::Tensor& truths, const at::Tensor& landmarks) override {
    const auto log_p = [&](const at::Tensor& scores) {
      return scores.log_softmax(1).gather(1, truths.remainder(scores.size(1)).unsqueeze(1)).squeeze(1);
    };
    const at::Tensor hands = ((log_p(hour_) + log_p(minute_)) * truths.ne(Answer::no_clock_code)).mean();
    return 6 * rectifier_.loss(dial_, landmarks) - 0.5 * hands;
  }

 private:
  const Rectifier& rectifier_;
  Rectifier::Output dial_;
  at::Tensor hour_, minute_, table_;
};

class PolarReader final : public DialReader {
 public:
  PolarReader(const Json& config, at::Generator generator)
      : DialReader(config),
        rectifier_(register_module(
            "rectifier", std::make_shared<Rectifier>(config.at("look_blocks"), config.at("look_size"),
                                                     config.at("looks"), generator))),
        trunk_(*this, config, even_radii(config.at("radii")), generator),
        hands_(register_module("hands", std::make_shared<Dense>(config.at("width"), 2, generator))),
        compass_(register_parameter(
            "compass", at::zeros({trunk_.directions(), config.at("width").get<std::int64_t>()}))),
        follow_(config.at("follow")) {}

 protected:
  std::unique_ptr<DialDistribution> forward(const at::Tensor& images) override {
    const Rectifier::Output dial = (*rectifier_)(images);
    const at::Tensor x = trunk_.unrolled(images, dial.last_map(follow_));
    const at::Tensor features = trunk_.mixed(x + compass_.t().unsqueeze(1).to(x.scalar_type()));
    const FullPrecision exact;
    const auto scores = (*hands_)(features).unbind(2);
    const at::Tensor hour = trunk_.hour_scores(scores[0]);
    return std::make_unique<PolarDistribution>(*rectifier_, dial, hour, trunk_.minute_scores(scores[1]));
  }

 private:
  static at::Tensor even_radii(std::int64_t count) {
    return (at::arange(count, at::kFloat) + 0.5) * (1.04 / static_cast<double>(count)) + 0.02;
  }

  std::shared_ptr<Rectifier> rectifier_;
  PolarTrunk trunk_;
  std::shared_ptr<Dense> hands_;
  at::Tensor compass_;
  double follow_;
};

Json tiny_config() {
  return {
      {"name", "tiny"},  {"image_size", 64},
      {"mirror", true},  {"looks", 2},
      {"look_size", 32}, {"look_blocks", ConvStack::Shapes{{16, 4, 2}, {32, 3, 2}, {32, 3, 1}, {48, 3, 2}}},
      {"follow", 0.3},   {"radii", 12},
      {"rays", 120},     {"blocks", PolarTrunk::Shapes{{16, 4, 5, 2, 2}, {32, 3, 3, 2, 1}}},
      {"width", 48},     {"mixers", 1}};
}

Json small_config() {
  return {
      {"name", "small"},
      {"image_size", 96},
      {"mirror", true},
      {"looks", 2},
      {"look_size", 48},
      {"look_blocks", ConvStack::Shapes{{16, 4, 2}, {32, 3, 2}, {32, 3, 1}, {48, 3, 2}, {64, 3, 2}}},
      {"follow", 0.3},
      {"radii", 24},
      {"rays", 180},
      {"blocks", PolarTrunk::Shapes{{24, 4, 5, 2, 3}, {32, 3, 3, 2, 1}, {48, 3, 3, 1, 1}, {48, 3, 3, 2, 1}}},
      {"width", 80},
      {"mixers", 2}};
}

}  // namespace

const ReaderType& polar_readers() {
  static const BuiltInReaders type({tiny_config(), small_config()}, "radii", make_built_in<PolarReader>,
                                   built_in_traits(1e-5));
  return type;
}

}  // namespace clocksmith
