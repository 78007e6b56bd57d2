#include "analysis/report.hpp"
#include "cli/commands.hpp"
#include "core/folder.hpp"
#include "experiments/runner.hpp"

namespace clocksmith {
namespace {

// The options that `study` and `demo` share.
struct Launch {
  ComputeRequest compute;
  bool dry_run = false;

  Fields fields() {
    Fields all{flag_field("dry_run", dry_run, "check the study, and list what is done and what is to run")};
    append(all, fields_of(compute));
    return all;
  }

  void run(const Study& study, const fs::path& out) const {
    const Compute chosen = choose_compute(compute);
    if (dry_run) {
      print(describe_plan(study, out, chosen));
      return;
    }
    write_results(out / results_name, run_study(study, out, chosen));
    print(write_report(out));
  }
};

}  // namespace

void study_command(CommandLine& line) {
  Launch launch;
  std::string out;
  const auto files = line.require(text_field("out", out, "the study's folder; finished work in it is reused"))
                         .accept(launch.fields())
                         .parse(1, 1);
  launch.run(load_study(files.front()), out);
}

void demo_command(CommandLine& line) {
  Launch launch;
  std::string out = "clocksmith-demo";
  DataRequest real;
  line.accept({text_field("real", real.data, "real photos, to train on and to test on"),
               text_field("out", out, "the study's folder")})
      .accept(without(fields_of(real), {"split", "count"}))
      .accept(launch.fields())
      .parse();
  Study study = load_study(resource("studies/demo.toml"));
  if (!real.data.empty()) {
    study.sources.push_back({"real", real});
    study.tests.push_back({"real photos", real});
  }
  launch.run(study, out);
}

}  // namespace clocksmith
