#include "cli/commands.hpp"
#include "cli/reading.hpp"
#include "core/text.hpp"
#include "datasets/markup.hpp"
#include "datasets/real/photo_set.hpp"

namespace clocksmith {

void read_command(CommandLine& line) {
  Reading reading;
  bool json = false;
  std::string drawings;
  const auto files =
      line.require(reading.model_field())
          .accept(
              {flag_field("json", json, "print JSON"),
               text_field("draw", drawings, "a folder for copies of the images, marked with what was found")})
          .accept(reading.fields())
          .parse(1, SIZE_MAX);
  const Compute chosen = choose_compute(reading.compute);
  const DatasetPtr photos = unlabelled_photos(files);
  const auto [shown, predictions] = reading.read(reading.open(), photos, chosen);

  Json list = Json::array();
  std::string text;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto& [answer, confidence] = predictions[i];
    Json entry{{"file", files[i]}, {"time", answer.text()}, {"confidence", confidence}};
    const std::optional<Box> box = shown.data->label(i).box;
    if (!shown.sightings.empty()) {
      entry["box"] = box ? Json{box->x, box->y, box->width, box->height} : Json();
      entry["box_confidence"] = shown.sightings[i].score;
    }
    if (!drawings.empty()) entry["drawing"] = save_marked(files[i], box, predictions[i], drawings).string();
    list.push_back(entry);
    text += strf("{}\t{:.2f}\t{}\n", answer.text(), confidence, files[i]);
  }
  print(json ? json_text(list, 2) + "\n" : text);
}

}  // namespace clocksmith
