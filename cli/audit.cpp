#include "analysis/audit/audit.hpp"

#include "cli/commands.hpp"
#include "datasets/open_splits.hpp"
#include "datasets/subset.hpp"
#include "models/opening_fields.hpp"

namespace clocksmith {

void audit_command(CommandLine& line) {
  DataRequest request;
  bool json = false;
  std::string out = "clocksmith-audit";
  std::string model;
  ReaderOptions reader;
  ComputeRequest compute;
  std::optional<Framing> view;
  Fields of_model = opening_fields(reader);
  of_model.push_back(view_field(view));
  append(of_model, without(fields_of(compute), {"no_graphs"}));
  const auto names =
      line.accept({flag_field("json", json, "print JSON"),
                   text_field("out", out, "the folder for the contact sheets"),
                   text_field("model", model, "list the labels that this reader confidently contradicts")})
          .accept_data(request)
          .accept(of_model)
          .parse(1, SIZE_MAX);
  if (model.empty()) line.refuse_idle(of_model, "--model");
  std::vector<DatasetPtr> sets;
  for (const DataRequest& own : requests_for(names, request)) sets.push_back(open_data(own));
  std::vector<Prediction> predictions;
  if (!model.empty()) {
    reinterpret_cast<PredictFunction*>(torch_function("predict_with_model"))(model, view, reader, compute,
                                                                             concatenate(sets), predictions);
  }
  const Json findings = audit(sets, predictions, out);
  print(json ? json_text(findings, 2) + "\n" : audit_text(findings));
}

}  // namespace clocksmith
