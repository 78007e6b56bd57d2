#include "analysis/report/words.hpp"

#include <set>

#include "core/text.hpp"

namespace clocksmith {
namespace {

std::string facet_words(const Json& facets, std::span<const std::string> keys) {
  std::vector<std::string> parts;
  const std::string objective = facets.value("objective", "");
  for (const std::string& key : keys) {
    if (!facets.contains(key) || (key == "objective" && objective == "answers")) continue;
    if (key == "source" && objective == "zero-shot") {
      if (std::ranges::count(keys, "objective") == 0) parts.push_back(objective);
    } else if (const std::string name = value_text(facets.at(key)); key == "source") {
      // Such a name would run into the sentence around it.
      parts.push_back(name.contains(',') || name.contains(" and ") ? strf("“{}”", name) : name);
    } else if (key == "scale" && !parts.empty()) {
      parts.back() += strf(" ({} images)", count_text(facets.at(key)));
    } else {
      parts.push_back(key == "objective"
                          ? objective_words(objective)
                          : facets_name(facets, std::span(&key, 1)) + (key == "scale" ? " images" : ""));
    }
  }
  return join(parts, ", ");
}

std::vector<std::string> contrasted_keys(const Comparison& c) {
  std::vector<std::string> keys = differing_keys(std::array{c.a->facets, c.b->facets});
  std::erase_if(keys, [&](const std::string& key) {
    return !c.a->facets.contains(key) || !c.b->facets.contains(key) ||
           (key == "objective" && c.question == Question::baseline);
  });
  if (c.headline && c.key == "scale") keys.emplace_back(c.key);
  return keys;
}

}  // namespace

std::string objective_words(const std::string& objective) {
  static const std::map<std::string, std::string> known{
      {"sft", "SFT"}, {"further-sft", "further SFT"}, {"dpo:swap", "Swap-DPO"}, {"ipo:swap", "Swap-IPO"}};
  if (known.contains(objective)) return known.at(objective);
  const std::size_t colon = objective.find(':');
  if (colon == std::string::npos) return objective;
  std::string loss = objective.substr(0, colon);
  std::ranges::transform(loss, loss.begin(),
                         [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  const std::string negatives = objective.substr(colon + 1);
  return negatives + (negatives.find_first_of("-+") == std::string::npos ? "-" : " ") + loss;
}

std::string arm_words(const Arm& arm, std::span<const std::string> keys) {
  const std::string words = facet_words(arm.facets, keys);
  return words.empty() ? arm.source : words;
}

std::vector<Contrast> contrasts_of(std::span<const Comparison> all,
                                   const std::function<bool(const Comparison&)>& wanted) {
  std::vector<Contrast> contrasts;
  std::vector<Json> contexts;
  for (const Comparison& c : all) {
    if (!wanted(c)) continue;
    const std::vector<std::string> keys = contrasted_keys(c);
    Json& context = contexts.emplace_back(c.b->facets);
    context.update(c.a->facets);
    for (const std::string& key : keys) context.erase(key);
    if (c.headline && (c.question == Question::source || c.question == Question::baseline))
      context.erase("scale");
    contrasts.push_back({&c, arm_words(*c.a, keys), arm_words(*c.b, keys)});
  }
  const std::vector<std::string> keys = differing_keys(contexts);
  for (std::size_t i = 0; i < contrasts.size(); ++i) contrasts[i].context = facet_words(contexts[i], keys);
  return contrasts;
}

std::string listed(std::span<const std::string> parts) {
  return parts.size() < 2 ? join(parts, "")
                          : strf("{} and {}", join(parts.first(parts.size() - 1), ", "), parts.back());
}

std::string p_text(double p) {
  return p < 0.001 ? "<0.001" : strf("{:.3f}", p);
}

std::string test_words(const TestResults& test) {
  std::string text = strf("{} images", test.ids.size());
  if (!test.groups.empty())
    text += strf(" in {} groups", std::set(test.groups.begin(), test.groups.end()).size());
  for (const auto& [count, words] : {std::pair(test.facts.skipped, "bad rows skipped"),
                                     {test.facts.left_out, "training images left out"},
                                     {test.facts.not_located.value_or(0), "in which no clock was located"}}) {
    if (count > 0) text += strf(", {} {}", count, words);
  }
  return text;
}

}  // namespace clocksmith
