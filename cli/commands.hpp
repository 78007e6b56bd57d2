#pragma once

#include "cli/command_line.hpp"
#include "core/compute_request.hpp"
#include "core/records.hpp"
#include "datasets/dataset.hpp"

namespace clocksmith {

struct ReaderOptions;

using CommandFunction = void(CommandLine& line);
using PredictFunction = void(const std::string& model, std::optional<Framing> view,
                             const ReaderOptions& reader, const ComputeRequest& compute,
                             const DatasetPtr& data, std::vector<Prediction>& predictions);

CommandFunction generate_command, import_command, inspect_command, preview_command, audit_command,
    export_command, score_command, report_command;

// These are in a library of their own, which is loaded only when one of them is called. The other commands
// then start without waiting for LibTorch. C linkage lets them be looked up by name.
extern "C" {
CommandFunction demo_command, train_command, pairs_command, eval_command, read_command, study_command;
PredictFunction predict_with_model;
}

/// Prints a command's one line of result, with the number of bad rows that `data` was read without.
void print_summary(const std::string& summary, const Dataset& data);

/// Loads that library, and finds one of its functions.
void* torch_function(const std::string& name);

}  // namespace clocksmith
