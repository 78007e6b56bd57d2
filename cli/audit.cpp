#include "analysis/audit.hpp"

#include "cli/commands.hpp"
#include "datasets/splits.hpp"
#include "datasets/subset.hpp"

namespace clocksmith {

void audit_command(CommandLine& line) {
  DataRequest request;
  bool json = false;
  std::string out = "clocksmith-audit";
  std::string model;
  std::string device = "auto";
  const auto names =
      line.accept({flag_field("json", json, "print JSON"),
                   text_field("out", out, "the folder for the contact sheets"),
                   text_field("model", model, "list the labels that this reader confidently contradicts"),
                   text_field("device", device, "auto, cpu, cuda or cuda:N")})
          .accept_data(request)
          .parse(1, SIZE_MAX);
  std::vector<DatasetPtr> sets;
  for (const std::string& name : names) {
    request.data = name;
    sets.push_back(open_data(request));
  }
  std::vector<Prediction> predictions;
  if (!model.empty()) {
    reinterpret_cast<PredictFunction*>(torch_function("predict_with_model"))(model, device, concatenate(sets),
                                                                             predictions);
  }
  const Json findings = audit(sets, predictions, out);
  print(json ? json_text(findings, 2) + "\n" : audit_text(findings));
}

}  // namespace clocksmith
