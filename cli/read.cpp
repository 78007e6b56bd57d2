#include "inference/read.hpp"

#include <set>

#include "cli/commands.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

std::string as_text(const Json& readings) {
  std::string text;
  for (const Json& reading : readings)
    text += strf("{}\t{:.2f}\t{}\n", reading.at("time").get<std::string>(),
                 reading.at("confidence").get<double>(), reading.at("file").get<std::string>());
  return text;
}

// The columns are those of `eval --save`, so `score` takes it, and it does not pass for labels.
std::string as_csv(const Json& readings) {
  const bool located = readings.front().contains("box");
  std::string text = strf("file,prediction,confidence{}\n", located ? ",x,y,w,h" : "");
  for (const Json& reading : readings) {
    text += strf("{},{},{:.4f}", csv_cell(reading.at("file").get<std::string>(), "./"),
                 reading.at("time").get<std::string>(), reading.at("confidence").get<double>());
    for (std::size_t i = 0; located && i < 4; ++i)
      text += reading.at("box").is_null() ? "," : strf(",{:.1f}", reading.at("box").at(i).get<double>());
    text += "\n";
  }
  return text;
}

}  // namespace

void read_command(CommandLine& line) {
  ReadRequest request;
  bool json = false;
  bool csv = false;
  request.paths =
      line.accept({model_field(request.reading),
                   flag_field("all", request.all, "read every clock in a picture, the most prominent first"),
                   flag_field("json", json, "print JSON"), flag_field("csv", csv, "print CSV"),
                   text_field("draw", request.drawings,
                              "a folder for copies of the images, marked with what was found")})
          .accept(fields_of(request.reading))
          .parse(1, SIZE_MAX);
  if (json && csv) line.refuse("--json and --csv exclude each other. Keep one.");
  Problems problems;
  const Json readings = read_photos(request, problems);
  print(json ? json_text(readings, 2) + "\n" : (csv ? as_csv : as_text)(readings));
  std::set<Json> files;
  for (const Json& reading : readings) files.insert(reading.at("file"));
  problems.throw_if_any(
      strf("The other {} read.", files.size() == 1 ? "image was" : strf("{} images were", files.size())));
}

void predict_with_model(const std::string& model, std::optional<Framing> view, const ReaderOptions& reader,
                        const ComputeRequest& compute, const DatasetPtr& data,
                        std::vector<Prediction>& predictions) {
  predictions =
      Predictor({.model = model, .view = view, .reader = reader, .compute = compute})(data).predictions;
}

}  // namespace clocksmith
