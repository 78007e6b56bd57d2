#include "analysis/report/published.hpp"

#include "core/text.hpp"

namespace clocksmith {

Json published_figure(const Results& results, const TestResults& test, const Arm& arm) {
  const std::string settings = settings_name(arm.varied) + ", ";
  const Json reader = arm.cells[0]->run.settings.value("reader", Json::object());
  const std::string model =
      arm.varied.contains("model") ? "" : reader.value("base", reader.value("name", ""));
  // A number must match to its end, so that 0.1 is not taken for 0.15.
  const auto has = [&](const std::string& part) {
    const bool number = part.contains('=') && parse_number(part.substr(part.rfind('=') + 1));
    return (settings + model).contains(number ? part + "," : part);
  };
  for (const Json& entry : results.settings.value("published", Json::array())) {
    const auto fits = [&](const char* key, const std::string& value) {
      return entry.value(key, "").empty() || entry.at(key) == value;
    };
    if (fits("test", test.name) && fits("source", arm.source) && fits("objective", arm.objective) &&
        has(entry.value("settings", "")))
      return entry;
  }
  return {};
}

std::vector<Json> unmatched_figures(const Results& results, std::span<const Analysis> analyses) {
  auto left = results.settings.value("published", Json::array()).get<std::vector<Json>>();
  for (const Analysis& analysis : analyses) {
    for (const Arm& arm : analysis.arms) std::erase(left, published_figure(results, *analysis.test, arm));
  }
  return left;
}

}  // namespace clocksmith
