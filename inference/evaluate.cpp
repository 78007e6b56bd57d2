#include "inference/evaluate.hpp"

#include "analysis/metrics/scorecard.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "datasets/exchange/answers_file.hpp"
#include "datasets/open_splits.hpp"
#include "datasets/photos/label_text.hpp"
#include "datasets/splits/groups.hpp"

namespace clocksmith {

Json evaluate(const EvalRequest& evaluation) {
  const auto& [reading, request, by, save] = evaluation;
  check_output("--save", save, std::array{request.data, request.images, reading.model},
               "file,prediction,confidence");
  const Predictor predictor(reading);
  const Model& model = predictor.model();
  DatasetPtr all = open_data(request, "test");
  if (request.group.empty()) all = grouped_by_any(all, model.seen.trained.group_columns);
  DatasetPtr data = model.seen.unseen(all);

  const std::size_t seen = all->size() - data->size();
  const std::string split = split_name(request.split);
  if (split == "train" || split == "validation") {
    data = all;
    if (seen > 0)
      log_warning(strf("the model was trained or validated on {} of these {} images.", seen, all->size()));
  } else if (data->size() == 0) {
    throw InputError(strf(
        "the model has seen all {} images of {}, copies of them or others of their groups. Use other data. "
        "Rendered clocks need --split test or another --seed, and unrelated groups need other names.",
        seen, request.data));
  } else if (seen > 0) {
    log_info(
        strf("Left out {} of {} images, since the model was trained or validated on them, on copies of them "
             "or on others of their groups.",
             seen, all->size()));
  }

  const auto [shown, predictions, dials] = predictor(data);
  if (!save.empty()) write_answers(save, *data, predictions);
  Json card = scorecard(*data, answers_of(predictions), by);
  card["left_out"] = all->size() - data->size();
  card.update(shown.description());
  if (card.value("detector_may_have_seen", false))
    log_warning("these look like COCO photos, which the detector was trained on. It may do worse on others.");
  return card;
}

}  // namespace clocksmith
