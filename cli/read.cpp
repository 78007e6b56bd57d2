#include "cli/commands.hpp"
#include "core/text.hpp"
#include "datasets/real/photo_set.hpp"
#include "train/model_folder.hpp"
#include "train/predict.hpp"

namespace clocksmith {

void read_command(CommandLine& line) {
  ComputeRequest compute;
  std::string model_path;
  bool json = false;
  std::optional<Framing> view;
  const auto files = line.require(text_field("model", model_path, "a folder that `train` wrote"))
                         .accept({flag_field("json", json, "print JSON"), view_field(view)})
                         .accept(fields_of(compute))
                         .parse(1, SIZE_MAX);
  const Compute chosen = choose_compute(compute);
  const Model model = load_model(model_path);
  const auto predictions =
      predict(*model.reader, unlabelled_photos(files), view.value_or(model.view), chosen);

  Json list = Json::array();
  std::string text;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto& [answer, confidence] = predictions[i];
    list.push_back({{"file", files[i]}, {"time", answer.text()}, {"confidence", confidence}});
    text += strf("{}\t{:.2f}\t{}\n", answer.text(), confidence, files[i]);
  }
  print(json ? json_text(list, 2) + "\n" : text);
}

}  // namespace clocksmith
