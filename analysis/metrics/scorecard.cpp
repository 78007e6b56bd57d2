#include "analysis/metrics/scorecard.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/metrics/intervals.hpp"
#include "analysis/metrics/metrics.hpp"
#include "analysis/text_table.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "datasets/splits/groups.hpp"

namespace clocksmith {
namespace {

std::vector<Answer> truths_of(const Dataset& data) {
  std::vector<Answer> truths(data.size());
  parallel_each(truths.size(), [&](std::size_t i) { truths[i] = data.label(i).truth; });
  return truths;
}

Json interval_json(const Estimate& estimate) {
  return {estimate.low, estimate.high};
}

Estimate estimate_in(const Json& card, const std::string& name) {
  const Json& interval = card.at(name + "_interval");
  return {card.at(name).get<double>(), interval.at(0).get<double>(), interval.at(1).get<double>()};
}

Json measured(std::span<const Answer> answers, std::span<const Answer> truths, Clusters clusters) {
  Json card = to_json(measure(answers, truths));
  card["full_acc_interval"] =
      interval_json(estimate_accuracy({full_time_outcomes(answers, truths, judge)}, clusters));
  card["full_acc_swap_interval"] =
      interval_json(estimate_accuracy({full_time_outcomes(answers, truths, judge_with_swap)}, clusters));
  if (!clusters.empty()) card["groups"] = std::set(clusters.begin(), clusters.end()).size();
  return card;
}

Json breakdown(const Dataset& data, std::span<const Answer> answers, std::span<const Answer> truths,
               Clusters clusters, const std::string& by) {
  struct Part {
    std::vector<Answer> answers, truths;
    std::vector<std::size_t> clusters;
  };
  std::map<std::string, Part> parts;
  std::set<std::string> known{"split"};
  for (std::size_t i = 0; i < data.size(); ++i) {
    const Record record = data.record(i);
    Part& part = parts[by == "split" ? record.split : record.tag(by)];
    part.answers.push_back(answers[i]);
    part.truths.push_back(truths[i]);
    if (!clusters.empty()) part.clusters.push_back(clusters[i]);
    for (const auto& tag : record.tags) known.insert(tag.first);
  }
  if (parts.size() == 1 && parts.contains("")) {
    throw InputError(strf("--by is {}, but no image has a value for it. Use {}.", quote(by),
                          alternatives(std::vector(known.begin(), known.end()))));
  }
  std::vector<Json::object_t::value_type> rows;
  rows.reserve(parts.size());
  for (const auto& [value, part] : parts)
    rows.emplace_back(value.empty() ? "(none)" : value, measured(part.answers, part.truths, part.clusters));
  return {{"column", by}, {"values", Json::object_t(rows.begin(), rows.end())}};
}

}  // namespace

Json scorecard(const Dataset& data, std::span<const Answer> answers, const std::string& by) {
  const std::vector<Answer> truths = truths_of(data);
  const std::vector<std::size_t> clusters = group_indices(data);
  Json card = measured(answers, truths, clusters);
  card["skipped"] = data.origin().skipped;
  if (!by.empty()) card["by"] = breakdown(data, answers, truths, clusters, by);
  return card;
}

Json paired_difference(const Dataset& data, std::span<const Answer> a, std::span<const Answer> b) {
  const std::vector<Answer> truths = truths_of(data);
  const std::vector<std::size_t> clusters = group_indices(data);
  Json difference;
  for (const auto& [name, score] :
       {std::pair{"full_acc", &judge}, std::pair{"full_acc_swap", &judge_with_swap}}) {
    const Difference estimate = estimate_difference({full_time_outcomes(a, truths, score)},
                                                    {full_time_outcomes(b, truths, score)}, clusters);
    difference[name] = estimate.value;
    difference[std::string(name) + "_interval"] = interval_json(estimate);
  }
  return difference;
}

std::string scorecard_text(const Json& card) {
  const auto number = [&](const std::string& key, double scale, int digits) {
    return strf("{:.{}f}", card.at(key).get<double>() * scale, digits);
  };
  std::string text = strf("{} images", number("n", 1, 0));
  if (card.contains("groups"))
    text += strf(" in {} group{}", number("groups", 1, 0), card.at("groups") == 1 ? "" : "s");
  if (card.contains("view")) text += strf(", {} view", card.at("view").get<std::string>());
  for (const auto& [key, words] : {std::pair{"left_out", "left out as seen in training"},
                                   {"skipped", "bad rows skipped"},
                                   {"not_located", "in which no clock was found"},
                                   {"missing", "with no answer"},
                                   {"several_times", "whose answers hold several times"}}) {
    if (card.value(key, 0) > 0) text += strf(", {} {}", number(key, 1, 0), words);
  }
  TextTable table{{"", "B", "S"}};
  const auto add = [&](const char* name, const std::string& key, double scale, int digits) {
    table.rows.push_back({name, number(key, scale, digits), number(key + "_swap", scale, digits)});
  };
  table.rows.push_back({"Full time, % [95%]", percent_text(estimate_in(card, "full_acc")),
                        percent_text(estimate_in(card, "full_acc_swap"))});
  add("Hour, %", "hour_acc", 100, 1);
  add("Minute, %", "minute_acc", 100, 1);
  add("Hour error, h", "mae_hour", 1, 2);
  add("Minute error, min", "mae_minute", 1, 2);
  add("Total error, min", "mae_total", 1, 1);
  table.rows.push_back({"Within 1 minute, %", number("within_1_minute", 100, 1)});
  if (card.at("ampm_n") != 0)
    table.rows.push_back({strf("AM/PM of {}, %", number("ampm_n", 1, 0)), number("ampm_acc", 100, 1)});

  std::vector<std::string> errors;
  for (const auto& item : card.at("errors").items())
    errors.push_back(strf("{} {}", json_text(item.value()), item.key()));
  std::string error_list = join(errors, ", ");
  std::ranges::replace(error_list, '_', ' ');
  text += strf("\n\n{}\nErrors: {}\n", table.text(), error_list);
  if (!card.contains("by")) return text;

  TextTable groups{{card.at("by").at("column").get<std::string>(), "Images", "Full B [95%]", "Full S [95%]"}};
  for (const auto& item : card.at("by").at("values").items()) {
    groups.rows.push_back({item.key(), json_text(item.value().at("n")),
                           percent_text(estimate_in(item.value(), "full_acc")),
                           percent_text(estimate_in(item.value(), "full_acc_swap"))});
  }
  return text + "\n" + groups.text();
}

std::string difference_text(const Json& difference) {
  return strf("First minus second, in points of full-time accuracy [95%, paired]: B {}, S {}\n",
              percent_text(estimate_in(difference, "full_acc"), true),
              percent_text(estimate_in(difference, "full_acc_swap"), true));
}

}  // namespace clocksmith
