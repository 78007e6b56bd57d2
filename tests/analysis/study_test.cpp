#include <catch2/catch_test_macros.hpp>

#include "analysis/results/comparisons.hpp"
#include "analysis/text_table.hpp"
#include "analysis/wrap.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

constexpr std::size_t images = 1000;

// A study of one test set, in which each cell gets its first so many images right and swaps the hands on the
// next.
struct Made {
  Results results{.tests = {{}}};

  Made() {
    for (std::size_t i = 0; i < images; ++i) results.tests[0].truths.emplace_back(ClockTime(3, 30));
  }

  void add(Cell cell, std::size_t right, std::size_t swapped = 0) {
    results.cells.push_back(std::move(cell));
    auto& predictions =
        results.tests[0].predictions.emplace_back(images, Prediction{Answer(ClockTime(9, 0))});
    std::fill_n(predictions.begin(), right + swapped, Prediction{Answer(ClockTime(6, 18))});
    std::fill_n(predictions.begin(), right, Prediction{Answer(ClockTime(3, 30))});
  }

  std::vector<Arm> arms() const { return arms_of(results, results.tests[0]); }
};

}  // namespace

TEST_CASE("Holm's correction equals arithmetic on paper") {
  // In order: 0.005 × 4 = 0.02; 0.01 × 3 = 0.03; 0.03 × 2 = 0.06; 0.04 × 1, raised to 0.06.
  const std::vector<double> corrected = holm(std::array{0.01, 0.04, 0.03, 0.005});
  const std::array expected{0.03, 0.06, 0.06, 0.02};
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(std::abs(corrected[i] - expected[i]) < 1e-12);
}

TEST_CASE(
    "a difference of the detectable size is found at least four times in five, and none is seldom found") {
  RandomStream random(8);
  const auto study = [&](double gain) {
    std::array<Outcomes, 2> arms{Outcomes(5), Outcomes(5)};
    for (std::size_t arm = 0; arm < 2; ++arm) {
      for (auto& seed : arms[arm]) {
        const double chance = 0.5 + random.within(0.03) + (arm == 0 ? gain : 0);
        for (int image = 0; image < 300; ++image) seed.push_back(random.chance(chance) ? 1 : 0);
      }
    }
    return estimate_difference(arms[0], arms[1]);
  };
  constexpr int trials = 400;
  int false_alarms = 0;
  int found = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Difference none = study(0);
    false_alarms += none.p < 0.05 ? 1 : 0;
    found += study(none.detectable(0.05)).p < 0.05 ? 1 : 0;
  }
  CHECK(false_alarms <= trials * 0.06);
  CHECK(found >= trials * 0.75);
}

TEST_CASE("the exchange rate is interpolated on the logarithm of the scale, and never extrapolated") {
  Made study;

  study.add({"drawn", 1000, "sft", 0, Json::object(), Role::supervised, TrainedOn::rendered}, 200);
  study.add({"drawn", 100'000, "sft", 0, Json::object(), Role::supervised, TrainedOn::rendered}, 600);
  for (const auto& [scale, right] : {std::pair(10, 100U), {50, 400U}, {500, 900U}})
    study.add({"real", scale, "sft", 0, Json::object(), Role::supervised, TrainedOn::photos}, right);
  const std::vector<Arm> arms = study.arms();
  const std::vector<ExchangeRate> rates = exchange_rates(arms);
  REQUIRE(rates.size() == 3);
  CHECK(rates[0].images == 0);
  CHECK(std::abs(rates[1].images - 10'000) < 1);
  CHECK((rates[1].least < 9000 && rates[1].most > 11'000));
  CHECK(std::isinf(rates[2].images));
}

TEST_CASE("arms are paired on the seeds that both have, and the gap has its chance floor") {
  Made study;
  study.add({"s", 10, "further-sft", 0, Json::object(), Role::control}, 500, 100);
  study.add({"s", 10, "further-sft", 1, Json::object(), Role::control}, 900, 100);
  study.add({"s", 10, "dpo:swap", 0, Json::object(), Role::preference}, 560, 40);
  const std::vector<Arm> arms = study.arms();
  // All truths are the same, so shuffling the answers changes nothing.
  CHECK(std::abs(arms[1].gap_floor - 0.04) < 1e-9);
  const std::vector<Comparison> comparisons = compare_arms(arms);
  REQUIRE(comparisons.size() == 2);
  CHECK(std::abs(comparisons[0].difference.value - 0.06) < 1e-9);
  CHECK(std::abs(comparisons[1].difference.value + 0.06) < 1e-9);
  CHECK(comparisons[1].shown());
}

TEST_CASE("a table's text stays text in each format") {
  const TextTable table{{"Name", "N"}, {{"=1|*a*<b>\\$x_1%\n", "2"}}};
  CHECK(table.csv() == "Name,N\n\"'=1|*a*<b>\\$x_1%\n\",2\n");
  CHECK(table.markdown().ends_with("| =1\\|\\*a\\*\\<b\\>\\\\\\$x\\_1%  | 2 |\n"));
  CHECK(
      table.latex().contains(R"(=1\textbar{}*a*\textless{}b\textgreater{}\textbackslash{}\$x\_1\%  & 2 \\)"));
}

TEST_CASE("wrapping loses no word, and no line is too wide") {
  RandomStream random(4);
  constexpr std::array pieces{"a", "word", " ", " ", "時計", "é", "averyveryverylongword"};
  const auto letters = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  for (int trial = 0; trial < 500; ++trial) {
    std::string text;
    for (int i = random.integer(0, 30); i > 0; --i) text += pieces.at(random.below(pieces.size()));
    const double width = random.integer(6, 30);
    const std::vector<std::string> lines = wrapped(text, width);
    CAPTURE(text, width);
    CHECK(letters(join(lines, "")) == letters(text));
    for (const std::string& line : lines) CHECK(width_of(line) <= width);
    CHECK(width_of(shortened(text, width)) <= width);
  }
}

}  // namespace clocksmith
