#include <algorithm>

#include "analysis/scorecard.hpp"
#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "datasets/answers_file.hpp"
#include "datasets/splits.hpp"

namespace clocksmith {

void score_command(CommandLine& line) {
  DataRequest request{.need = Need::answers};
  bool json = false;
  std::string by;
  std::string manifest;
  const auto files =
      line.require(text_field("data", request.data, "the truth; its images need not be present"))
          .accept({flag_field("json", json, "print JSON"),
                   text_field("by", by, "also score each value of this column"),
                   text_field("manifest", manifest, "the export that the answers are to")})
          .accept_data(request)
          .parse(1, 2);
  if (is_render_request(request) && request.split.empty()) request.split = "test";
  const DatasetPtr whole = open_whole(request);
  const DatasetPtr data = part_of(whole, request, "test");

  std::vector<std::vector<Answer>> answers;
  std::vector<Json> cards;
  for (const std::string& file : files) {
    const AnswersFile given(file, manifest, request.columns);
    const auto matched = given.match(*data, *whole);
    const auto missing = static_cast<std::size_t>(std::ranges::count(matched, std::optional<Answer>()));
    if (missing == data->size())
      throw InputError(
          strf("{} answers none of the {} images to score. Choose their split with --split.", file, missing));
    if (const std::size_t others = given.size() - (data->size() - missing); others > 0) {
      log_info(
          strf("{} answers in {} are to images outside the split or count that is scored.", others, file));
    }
    auto& list = answers.emplace_back();
    for (const auto& answer : matched) list.push_back(answer.value_or(Answer()));
    cards.push_back(scorecard(*data, list, by));
    cards.back()["missing"] = missing;
  }

  if (files.size() == 1) {
    print(json ? json_text(cards[0], 2) + "\n" : scorecard_text(cards[0]));
    return;
  }
  const Json difference = paired_difference(*data, answers[0], answers[1]);
  print(json ? json_text({{"first", cards[0]}, {"second", cards[1]}, {"difference", difference}}, 2) + "\n"
             : strf("{}: {}\n{}: {}\n{}", files[0], scorecard_text(cards[0]), files[1],
                    scorecard_text(cards[1]), difference_text(difference)));
}

}  // namespace clocksmith
