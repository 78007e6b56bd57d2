#include "analysis/scorecard.hpp"
#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "datasets/answers_file.hpp"
#include "datasets/real/label_text.hpp"
#include "datasets/splits.hpp"
#include "train/model_folder.hpp"
#include "train/predict.hpp"

namespace clocksmith {

void predict_with_model(const std::string& model, const std::string& device, const DatasetPtr& data,
                        std::vector<Prediction>& predictions) {
  const Model loaded = load_model(model);
  predictions = predict(*loaded.reader, data, loaded.view, choose_compute({device}));
}

void eval_command(CommandLine& line) {
  DataRequest request;
  ComputeRequest compute;
  std::string model_path;
  std::string by;
  std::string save;
  std::optional<Framing> view;
  bool json = false;
  line.require(text_field("model", model_path, "a folder that `train` wrote"))
      .require(text_field("data", request.data, "what to score on; its test split if it has splits"))
      .accept({flag_field("json", json, "print JSON"),
               text_field("by", by, "also score each value of this column"),
               text_field("save", save, "write each image's answer to this CSV file"), view_field(view)})
      .accept_data(request)
      .accept(fields_of(compute))
      .parse();
  const Compute chosen = choose_compute(compute);
  const Model model = load_model(model_path);
  const DatasetPtr all = open_data(request, "test");
  DatasetPtr data = model.seen.unseen(all);

  const std::size_t seen = all->size() - data->size();
  const std::string split = split_name(request.split);
  if (split == "train" || split == "validation") {
    data = all;
    if (seen > 0)
      log_warning(strf("the model was trained or validated on {} of these {} images.", seen, all->size()));
  } else if (data->size() == 0) {
    throw InputError(
        strf("the model has seen all {} images of {}. Use other data; rendered clocks need another --seed, "
             "or --split test.",
             seen, request.data));
  } else if (seen > 0) {
    log_info(
        strf("Left out {} of {} images, which the model was trained or validated on.", seen, all->size()));
  }

  const Framing framing = view.value_or(model.view);
  const std::vector<Prediction> predictions = predict(*model.reader, data, framing, chosen);
  if (!save.empty()) write_answers(save, *data, predictions);
  Json card = scorecard(*data, answers_of(predictions), by);
  card.update(
      {{"left_out", all->size() - data->size()}, {"view", framing_names[static_cast<std::size_t>(framing)]}});
  print(json ? json_text(card, 2) + "\n" : scorecard_text(card));
}

}  // namespace clocksmith
