#include "inference/read.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "datasets/photos/photo_set.hpp"
#include "image/image.hpp"
#include "image/markup.hpp"
#include "inference/predict.hpp"
#include "models/catalogue.hpp"

namespace clocksmith {

Field model_field(ReadingOptions& options) {
  return text_field("model", options.model,
                    "shipped:reader, a folder that `train` wrote, or a VLM's folder or hf:OWNER/NAME");
}

Fields fields_of(ReadingOptions& options) {
  Fields all{view_field(options.view), detector_field(options.detector)};
  append(all, inference_fields(options.reader));
  append(all, fields_of(options.compute));
  return all;
}

Predictor::Predictor(ReadingOptions options)
    : options_(std::move(options)),
      compute_(choose_compute(options_.compute)),
      model_(load_model(options_.model, options_.reader)) {
  model_.reader->configure(options_.reader, false);
  if (!traits_of(model_.reader->config()).tells_time)
    throw InputError(strf("the model {} finds clocks, but does not read them. Give it as --detector.",
                          quote(options_.model)));
  model_.view = options_.view.value_or(model_.view);
}

Readings Predictor::read(LocatedData shown, std::optional<std::int64_t> beyond) const {
  Readings readings{std::move(shown)};
  const LocatedData& located = readings.shown;
  ImageFeed feed(located.data, model_.reader->processor(), located.view, compute_, located.data->size());
  readings.predictions = predict(*model_.reader, feed, compute_, beyond, &readings.dials);
  if (!beyond) located.weigh(readings.predictions);
  return readings;
}

Readings Predictor::operator()(const DatasetPtr& data, std::optional<std::int64_t> beyond) const {
  const bool boxless = lacks_boxes(*data);
  const Framing view =
      !options_.view && model_.view == Framing::box && boxless ? Framing::automatic : model_.view;
  if (!options_.detector.empty() && view != Framing::locate && (view != Framing::automatic || !boxless))
    throw InputError(
        "--detector would have no effect, since it is for --view locate, or for auto on photos without "
        "boxes. Choose one, or leave it out.");
  return read(located(data, view, options_.detector, compute_), beyond);
}

Readings Predictor::all(const DatasetPtr& data) const {
  if (options_.view && !uses_detector(*options_.view))
    throw InputError(strf("--all finds the clocks with a detector, but --view is {}. Leave one of them out.",
                          name_of(*options_.view)));
  const Framing view = uses_detector(model_.view) ? model_.view : Framing::automatic;
  return read(each_clock(data, view, options_.detector, compute_), {});
}

Json read_photos(const ReadRequest& request, Problems& problems) {
  const DatasetPtr photos = unlabelled_photos(request.paths, request.drawings, problems);
  if (photos->size() == 0) problems.throw_if_any();
  const Predictor predictor(request.reading);
  const auto [shown, predictions, dials] = request.all ? predictor.all(photos) : predictor(photos);
  const View view = predictor.model().reader->processor()->view(shown.view);
  Json list = Json::array();
  for (std::size_t first = 0, last = 0; first < predictions.size(); first = last) {
    const std::string file = shown.data->record(first).id;
    std::vector<MarkedClock> marks;
    for (; last < predictions.size() && shown.data->record(last).id == file; ++last) {
      const auto& [answer, confidence] = predictions[last];
      const std::optional<Box> box = shown.data->label(last).box;
      list.push_back({{"file", file}, {"time", answer.text_with_half()}, {"confidence", confidence}});
      if (!shown.detections.empty()) {
        list.back()["box"] = box ? Json{box->x, box->y, box->width, box->height} : Json();
        list.back()["box_confidence"] = box ? shown.detections[last].value_or(Detection()).score : 0;
      }
      marks.push_back({predictions[last], box});
      if (dials.defined() && !request.drawings.empty())
        marks.back().dial =
            image_from_dial(dials[static_cast<std::int64_t>(last)],
                            plan_crop(upright_size(MappedFile(file).bytes()), box, view), view);
    }
    if (request.drawings.empty()) continue;
    const std::string drawing = save_marked(file, marks, request.drawings).string();
    for (std::size_t i = first; i < last; ++i) list[i]["drawing"] = drawing;
  }
  return list;
}

}  // namespace clocksmith
