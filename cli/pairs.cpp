#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "datasets/exchange/answers_file.hpp"
#include "datasets/exchange/pairs_file.hpp"
#include "datasets/open_splits.hpp"
#include "inference/read.hpp"
#include "models/opening_fields.hpp"
#include "train/negatives.hpp"

namespace clocksmith {

void pairs_command(CommandLine& line) {
  DataRequest request;
  ReaderOptions reader;
  ComputeRequest compute;
  std::optional<Framing> view;
  Fields of_model = opening_fields(reader);
  of_model.push_back(view_field(view));
  append(of_model, without(fields_of(compute), {"no_graphs"}));
  PairRules rules;
  std::string out;
  std::string model_path;
  std::string answers_path;
  std::string manifest;
  line.require(text_field("data", request.data, "the images; their train split if they have splits"))
      .require(text_field("out", out, "the JSON Lines file"))
      .accept({text_field("model", model_path, "the SFT model whose errors are used"),
               text_field("predictions", answers_path, "or an outside model's answers"),
               text_field("manifest", manifest, "the export that those answers are to"),
               seed_field("seed", request.seed, "keys random negatives, and the clocks of render:")})
      .accept(fields_of(rules))
      .accept_data(request)
      .accept(of_model)
      .parse();
  if (!model_path.empty() && !answers_path.empty())
    line.refuse("--model and --predictions exclude each other. Keep one.");
  const bool hardest = rules.negatives.has(Negatives::hardest);
  if (hardest && model_path.empty())
    line.refuse("hardest negatives use a model's probabilities. Give --model, or use other negatives.");
  if (rules.negatives.needs_own_answers() && model_path.empty() && answers_path.empty()) {
    line.refuse(strf(
        "{} negatives use a model's own errors. Give --model or --predictions, or use --negatives pure-swap.",
        rules.negatives.name()));
  }
  if (!rules.negatives.needs_own_answers())
    line.refuse_idle({"model", "wrong_beyond"}, "negatives that use a model's own errors");
  if (model_path.empty()) line.refuse_idle(of_model, "--model");
  if (answers_path.empty()) line.refuse_idle({"manifest"}, "--predictions");
  if (request.split.empty()) line.refuse_idle({"group"}, "the splits that --split makes");
  if (!rules.negatives.is_random() && !is_render_request(request))
    line.refuse_idle({"seed"}, "random negatives and render:");
  check_output("--out", out, std::array{request.data, request.images, model_path, answers_path, manifest},
               "\"own_error\"");
  const RandomStream random = RandomStream(static_cast<std::uint64_t>(request.seed)).fork("negatives");
  // The seed and the columns have other uses here.
  const std::vector<std::string> columns = request.columns;
  request.seed = applicable_options(request).seed;
  if (!answers_path.empty()) request.columns = applicable_options(request).columns;

  if (model_path.empty()) request.need = Need::answers;
  const DatasetPtr whole = open_whole(request);
  const DatasetPtr data = part_of(whole, request, "train");

  std::vector<std::optional<Answer>> own(data->size(), Answer());
  if (!answers_path.empty()) own = AnswersFile(answers_path, manifest, columns).match(*data, *whole);
  std::vector<Prediction> rivals(data->size());
  if (!model_path.empty()) {
    const Predictor predictor({.model = model_path, .view = view, .reader = reader, .compute = compute});
    std::ranges::copy(answers_of(predictor(data).predictions), own.begin());
    if (hardest) rivals = predictor(data, rules.hardest_beyond()).predictions;
  }

  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < data->size(); ++i) {
    const auto& answer = own[i];
    if (!answer) continue;
    const Record record = data->record(i);
    const RandomStream draws = random.fork(record.id);
    Candidates candidates = make_candidates(record.label.truth, *answer, rules, draws);
    candidates.answers[Candidates::hardest] = rivals[i].answer;
    if (const auto slot = choose_rejected(candidates, rules, draws.fork("mix"))) {
      pairs.push_back({record.id, record.label.truth, candidates.answers[*slot], *slot == Candidates::own});
    }
  }
  const auto unanswered = static_cast<std::size_t>(std::ranges::count(own, std::optional<Answer>()));
  if (pairs.empty()) {
    throw InputError(
        strf("no image gave a pair; {} of {} have no answer. Check --split, or choose other negatives.",
             unanswered, data->size()));
  }
  if (unanswered > 0)
    log_warning(strf("{} images have no answer in {}, and so no pair.", unanswered, answers_path));
  write_pairs(out, pairs);
  print_summary(
      strf("{}: {} pairs, {} of them the model's own errors; {} dropped", out, pairs.size(),
           std::ranges::count_if(pairs, &Pair::own_error), data->size() - unanswered - pairs.size()),
      *data);
}

}  // namespace clocksmith
