#include "analysis/report.hpp"

#include <map>

#include <inja/inja.hpp>

#include "analysis/plot.hpp"
#include "core/folder.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

// Every text in `value`, made safe for HTML.
inja::json escaped(inja::json value) {
  if (value.is_string()) return inja::htmlescape(value.get<std::string>());
  if (value.is_structured()) {
    for (auto& item : value) item = escaped(std::move(item));
  }
  return value;
}

inja::json table_data(const TextTable& table) {
  return {{"header", table.header}, {"rows", table.rows}, {"text_columns", table.text_columns}};
}

std::string describe(const Results& results, const TestResults& test, std::span<const Arm> arms) {
  const std::size_t seeds = arms.front().right.size();
  std::string text = strf("{} images, {} view, {} seed{}", test.ids.size(), test.settings.value("view", ""),
                          seeds, seeds == 1 ? "" : "s");
  if (const int skipped = test.settings.value("skipped", 0); skipped > 0)
    text += strf(", {} bad rows skipped", skipped);
  if (const int seen = test.settings.value("left_out", 0); seen > 0)
    text += strf(", {} training images left out", seen);
  std::map<std::string, int> skipped_by_source;
  for (const Cell& cell : results.cells)
    skipped_by_source[cell.source] = cell.settings.value("/data/skipped"_json_pointer, 0);
  for (const auto& [source, skipped] : skipped_by_source) {
    if (skipped > 0) text += strf("; {} bad rows of the source {} skipped", skipped, quote(source));
  }
  return text;
}

}  // namespace

std::string report_page(const Results& results) {
  inja::json page = escaped({{"name", results.name},
                             {"settings", json_text(results.settings, 2)},
                             {"versions", json_text(results.versions, 2)},
                             {"tests", inja::json::array()}});
  for (const TestResults& test : results.tests) {
    const std::vector<Arm> arms = arms_of(results, test);
    inja::json section =
        escaped({{"name", test.name},
                 {"about", describe(results, test, arms)},
                 {"tables", {table_data(accuracy_table(arms)), table_data(dpo_table(arms))}}});
    section["plot"] = scale_plot(arms);
    page["tests"].push_back(std::move(section));
  }
  inja::Environment templates;
  templates.set_trim_blocks(true);
  templates.set_lstrip_blocks(true);
  return templates.render(read_file(resource("templates/report.html")), page);
}

std::string write_report(const fs::path& folder) {
  const Results results = read_results(folder / results_name);
  const fs::path page = folder / "report.html";
  write_file(page, report_page(results));
  std::vector<std::string> parts;
  for (const TestResults& test : results.tests) {
    const std::vector<Arm> arms = arms_of(results, test);
    parts.push_back(strf("Tested on {}: {}. Accuracies in %, errors in minutes.\n", quote(test.name),
                         describe(results, test, arms)));
    parts.push_back(accuracy_table(arms).text());
    if (const TextTable dpo = dpo_table(arms); !dpo.rows.empty()) parts.push_back(dpo.text());
  }
  parts.push_back(strf("Report: {}\n", page.string()));
  return join(parts, "\n");
}

}  // namespace clocksmith
