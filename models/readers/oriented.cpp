#include "models/readers/oriented.hpp"

#include "models/readers/built_in.hpp"
#include "models/readers/orientation.hpp"
#include "models/readers/polar_trunk.hpp"
#include "models/readers/rectifier.hpp"

namespace clocksmith {
namespace {

// In training the prior is that of the augmentation, so that the scores learn the evidence alone.
constexpr OrientationPrior training_prior{.lean = 7, .leaning = 0.15, .turned = 0.3, .flipped = 0.5};
constexpr OrientationPrior photo_prior{.lean = 5, .leaning = 0.1, .turned = 0.08, .flipped = 0.02};

// What one pass finds.
struct Findings {
  Rectifier::Output dial;
  OrientedScores scores;  // without a prior
  at::Tensor numerals;    // [batch, 60, 24]: this direction has that hour of a plain or a flipped dial
  at::Tensor absent;      // [batch, 1]: the logit that there is no clock
  at::Tensor loose;  // [batch, 1]: the logit that it is of a kind that may lie at any angle, as a watch is
};

// The cross-entropy of scores around a circle, for true places between theirs. `row` is [batch].
at::Tensor circular_loss(const at::Tensor& log_probs, const at::Tensor& places, std::int64_t circle,
                         const at::Tensor& row) {
  const at::Tensor below = places.floor();
  const auto at_step = [&](int step) {
    const at::Tensor index = (below + step).remainder(circle) + circle * row;
    return log_probs.gather(1, index.to(at::kLong).unsqueeze(1)).squeeze(1);
  };
  return -at::lerp(at_step(0), at_step(1), places - below);
}

class OrientedDistribution final : public DialDistribution {
 public:
  OrientedDistribution(const Rectifier& rectifier, Findings found, const OrientationPrior& prior)
      : rectifier_(rectifier),
        found_(std::move(found)),
        scores_(found_.scores),
        prior_(prior.log_probs(found_.loose.sigmoid())) {
    scores_.twelve = scores_.twelve + prior_.detach();
  }

  const Findings& found() const { return found_; }

  at::Tensor log_probs(const at::Tensor& answers) override {
    const at::Tensor times =
        scores_.joint(answers).logsumexp(2) - scores_.total() - at::softplus(found_.absent);
    return at::where(answers.eq(Answer::no_clock_code), -at::softplus(-found_.absent), times);
  }

  at::Tensor table() override {
    return log_probs(
        at::arange(Answer::no_clock_code + 1, found_.absent.options().dtype(at::kLong)).unsqueeze(0));
  }

  Decoded decode() override {
    Decoded best = best_of(table());
    const at::Tensor orientations = scores_.joint(best.answers.unsqueeze(1)).squeeze(1).argmax(1);
    best.dials = found_.dial.maps.back().bmm(upright_from_dial(orientations));
    return best;
  }

  // Where the renderer put the dial, each hand, the twelve and each numeral must be found without the others.
  at::Tensor auxiliary_loss(const at::Tensor& truths, const at::Tensor& landmarks) override {
    const auto [upright, twelve, flipped] = upright_truth(landmarks);
    const at::Tensor sign = 1 - 2 * flipped;
    const at::Tensor first = at::zeros_like(twelve);
    const OrientedScores& scores = found_.scores;
    const at::Tensor hands =
        circular_loss(scores.hour.log_softmax(1), 12 * twelve + sign * truths, 720, first) +
        circular_loss(scores.minute.log_softmax(1), twelve + sign * truths, 60, first);
    const at::Tensor up = circular_loss(scores.twelve.log_softmax(1), twelve, 60, flipped) +
                          circular_loss(prior_, twelve, 60, flipped);
    const at::Tensor hours = at::arange(12, twelve.options());
    const at::Tensor places = (twelve.unsqueeze(1) + 5 * sign.unsqueeze(1) * hours).round().remainder(60);
    const at::Tensor cells = (24 * places + 12 * flipped.unsqueeze(1) + hours).to(at::kLong);
    const at::Tensor numerals = -found_.numerals.log_softmax(2).flatten(1).gather(1, cells).mean(1);
    return 4 * rectifier_.loss(found_.dial, upright) +
           ((0.5 * hands + 0.5 * up + numerals) * landmarks.select(1, -1)).mean();
  }

 private:
  const Rectifier& rectifier_;
  Findings found_;
  OrientedScores scores_;  // with the prior
  at::Tensor prior_;
};

// `rings` gives so many samples out to each radius.
at::Tensor radii_of(const Json& rings) {
  std::vector<at::Tensor> parts;
  double inner = 0;
  for (const auto& [count, outer] : rings.get<std::vector<std::pair<std::int64_t, double>>>()) {
    parts.push_back(at::linspace(inner, outer, count + 1).slice(0, 1));
    inner = outer;
  }
  return at::cat(parts);
}

class OrientedReader final : public DialReader {
 public:
  OrientedReader(const Json& config, at::Generator generator)
      : DialReader(config),
        rectifier_(register_module(
            "rectifier", std::make_shared<Rectifier>(config.at("look_blocks"), config.at("look_size"),
                                                     config.at("looks"), generator))),
        trunk_(*this, config, radii_of(config.at("rings")), generator),
        heads_(register_module("heads", std::make_shared<Dense>(config.at("width"), 2 + 24 + 24, generator))),
        whole_(register_module(
            "whole", std::make_shared<Dense>(2 * config.at("width").get<std::int64_t>(), 2, generator, 0.1))),
        follow_(config.at("follow")) {
    std::vector<std::int64_t> cells;
    for (std::int64_t code = 0; code < orientation_count; ++code) {
      for (std::int64_t hour = 0; hour < 12; ++hour)
        cells.push_back((code + (code < 60 ? 5 : 55) * hour) % 60 * 24 + code / 60 * 12 + hour);
    }
    votes_ = register_buffer("votes", at::tensor(cells));
  }

  std::optional<double> turned_share() const override { return training_prior.turned; }

  Decoded answer(const ReaderInput& input) override {
    const auto look = [&](const at::Tensor& images) {
      return dynamic_cast<OrientedDistribution&>(*in_precision(images)).found();
    };
    Findings found = look(input.images);
    OrientedScores scores = found.scores;
    if (mirrors()) {
      const Findings other = look(input.images.flip(3));
      const OrientedScores back = other.scores.mirrored();
      scores = {(scores.hour + back.hour) / 2, (scores.minute + back.minute) / 2,
                (scores.twelve + back.twelve) / 2};
      found.absent = (found.absent + other.absent) / 2;
    }
    // Real hands are less certain than rendered ones, and a crop is empty far less often than in training.
    found.scores = {0.85 * scores.hour, 0.85 * scores.minute, scores.twelve};
    found.absent = found.absent - 3;
    return OrientedDistribution(*rectifier_, found, photo_prior).decode();
  }

 protected:
  std::unique_ptr<DialDistribution> forward(const at::Tensor& images) override {
    const Rectifier::Output dial = (*rectifier_)(at::avg_pool2d(images, 2));
    const at::Tensor features = trunk_.mixed(trunk_.unrolled(images, dial.last_map(follow_)));
    const FullPrecision exact;
    const auto heads = (*heads_)(features).split_with_sizes({1, 1, 24, 24}, 2);
    // Each direction votes for the orientations that would put one of the hours there.
    const at::Tensor twelve = heads[2].flatten(1).index_select(1, votes_).unflatten(1, {-1, 12}).sum(2) * 0.3;
    const OrientedScores scores{trunk_.hour_scores(heads[0].squeeze(2)),
                                trunk_.minute_scores(heads[1].squeeze(2)), twelve};
    const auto whole = (whole_->row_by_row(at::cat({features.amax(1), features.mean(1)}, 1)) - 2).split(1, 1);
    return std::make_unique<OrientedDistribution>(*rectifier_,
                                                  Findings{dial, scores, heads[3], whole[0], whole[1]},
                                                  is_training() ? training_prior : photo_prior);
  }

 private:
  std::shared_ptr<Rectifier> rectifier_;
  PolarTrunk trunk_;
  std::shared_ptr<Dense> heads_, whole_;
  double follow_;
  at::Tensor votes_;
};

Json oriented_config() {
  return {
      {"name", "oriented"},
      {"image_size", 128},
      {"mirror", true},
      {"looks", 2},
      {"look_size", 32},
      {"look_blocks", ConvStack::Shapes{{16, 4, 2}, {32, 3, 2}, {64, 3, 1}, {64, 3, 2}, {64, 3, 1}}},
      {"follow", 0.3},
      {"rings", Json::array({{10, 0.45}, {24, 1.0}, {6, 1.5}})},
      {"rays", 180},
      {"blocks", PolarTrunk::Shapes{{32, 4, 5, 2, 3}, {48, 3, 3, 2, 1}, {48, 3, 3, 1, 1}, {64, 3, 3, 2, 1}}},
      {"width", 96},
      {"mixers", 2}};
}

}  // namespace

const ReaderType& oriented_readers() {
  static const BuiltInReaders type({oriented_config()}, "rings", make_built_in<OrientedReader>,
                                   built_in_traits(1e-5));
  return type;
}

}  // namespace clocksmith
