#pragma once

#include "cli/command_line.hpp"

namespace clocksmith {

using CommandFunction = void(CommandLine& line);

CommandFunction generate_command, import_command, inspect_command, preview_command, score_command, report_command;

// These are in a library of their own, which is loaded only when one of them is called. The other commands
// then start without waiting for LibTorch. C linkage lets them be looked up by name.
extern "C" {
CommandFunction demo_command, train_command, pairs_command, eval_command, read_command, study_command;
}

}  // namespace clocksmith
