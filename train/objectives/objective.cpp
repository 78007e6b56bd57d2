#include "train/objectives/objective.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "train/pairs.hpp"
#include "train/schedules.hpp"

namespace clocksmith {
namespace {

std::vector<const Objective*>& registry() {
  static std::vector<const Objective*> objectives;
  return objectives;
}

}  // namespace

Prepared Objective::prepare(const RunInputs& run) const {
  if (uses_pairs()) return prepare_pairs(run);
  ImageFeed feed(run.data, run.reader.processor(), run.settings.view, run.compute,
                 static_cast<std::size_t>(run.settings.optimisation.samples));
  Schedule schedule = labelled_examples(feed, run.reader, run.settings, "sft");
  return {std::move(feed), std::move(schedule)};
}

const std::vector<const Objective*>& all_objectives() {
  return registry();
}

const Objective& objective_named(const std::string& name) {
  const auto found = std::ranges::find(registry(), name, &Objective::name);
  if (found == registry().end()) throw InputError(strf("there is no objective {}.", quote(name)));
  return **found;
}

void register_objective(const Objective& objective) {
  registry().push_back(&objective);
  std::ranges::sort(registry(), {},
                    [](const Objective* each) { return std::pair(each->role(), each->name()); });
}

}  // namespace clocksmith
