#include <algorithm>
#include <csignal>

#include <malloc.h>
#include <opencv2/core/utility.hpp>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/folder.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

struct Command {
  const char* name;
  const char* usage;
  const char* summary;
  CommandFunction* function = nullptr;  // none for those that need LibTorch
};

constexpr std::array commands{
    Command{"demo", "[--real DATA] [--out DIR]", "Run a small study from end to end."},
    Command{"generate", "--preset NAME|FILE --count N --out DIR", "Render a set of clocks.",
            generate_command},
    Command{"import", "DATA --out DIR [--restyled DIR]", "Pack real data into the fast store.",
            import_command},
    Command{"inspect", "DATA [--json | --labels] [--verify]", "Describe a data set.", inspect_command},
    Command{"preview", "DATA --out SHEET.png", "Make a contact sheet with labels.", preview_command},
    Command{"audit", "DATA [DATA...] [--json] [--model DIR]",
            "Find duplicates, skewed times and doubtful labels.", audit_command},
    Command{"export", "DATA --out DIR [--format FORMAT] [--pairs FILE]", "Write data for other trainers.",
            export_command},
    Command{"train", "--data DATA --out DIR [--objective dpo --init DIR]", "Train a reader with SFT or DPO."},
    Command{"pairs", "--data DATA --negatives KIND --out FILE [--model DIR | --predictions FILE]",
            "Write preference pairs."},
    Command{"eval", "--model DIR --data DATA [--json]", "Score a reader on images that it has not seen."},
    Command{"score", "PREDICTIONS [PREDICTIONS] [--data DATA] [--json] [--save FILE]",
            "Score any model's answers, or compare two.", score_command},
    Command{"read", "IMAGE_OR_FOLDER... [--model DIR]", "Find the clock in pictures, and read its time."},
    Command{"study", "STUDY.toml --out DIR [--set KEY=VALUE] [--dry-run | --status] [--jobs N | --slurm]",
            "Cross sources, scales, objectives and seeds."},
    Command{"report", "DIR... [--out DIR]",
            "Write a study's report again, or one on several studies together.", report_command},
};

std::string overview() {
  std::string text = "Usage: clocksmith COMMAND [OPTIONS]\n\n";
  for (const Command& command : commands) text += strf("  {:<9} {}\n", command.name, command.summary);
  return text +
         "\nDATA is a generated or imported folder, real data with labels, render:PRESET or hf:OWNER/NAME.\n"
         "Counts may be written as 12k or 1M. `clocksmith COMMAND --help` lists a command's options.\n";
}

void tune_process() {
  cv::setNumThreads(0);  // images are spread over the cores whole
  // Images and tensors of the same sizes come and go all the time. Keeping their memory spares page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  (void)std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error like a full disk
}

void dispatch(const std::vector<std::string>& arguments) {
  if (arguments.empty()) throw InputError("give a command.\n" + overview());
  const std::string& name = arguments.front();
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? strf("clocksmith {}\n", version()) : overview());
    return;
  }
  const auto* command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    std::vector<std::string> names(commands.size());
    std::ranges::transform(commands, names.begin(), &Command::name);
    throw InputError(
        strf("there is no command {}.{} See `clocksmith --help`.", quote(name), suggestion(name, names)));
  }
  tune_process();
  CommandLine line(name, command->usage, command->summary, {arguments.begin() + 1, arguments.end()});
  (command->function != nullptr
       ? command->function
       : reinterpret_cast<CommandFunction*>(torch_function(name + "_command")))(line);
}

}  // namespace
}  // namespace clocksmith

int main(int count, char** arguments) {
  try {
    clocksmith::dispatch({arguments + 1, arguments + count});
    return 0;
  } catch (const clocksmith::HelpShown&) {
    return 0;
  } catch (const clocksmith::InputError& error) {
    clocksmith::log_error(error.what());
    return 2;
  } catch (const std::exception& error) {
    clocksmith::log_error(error.what());
    return 1;
  }
}
