#include "experiments/study_data.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "datasets/seen.hpp"
#include "datasets/subset.hpp"

namespace clocksmith {
namespace {

bool same_data(const DataRequest& a, const DataRequest& b) {
  std::error_code not_paths;
  return a.data == b.data || fs::equivalent(a.data, b.data, not_paths);
}

// Data with no splits that is also a source is tested on the part that the source holds out.
DatasetPtr open_test(const StudyData& test, const Study& study, std::span<const Splits> sources) {
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const DatasetPtr& held = sources[i].test;
    const bool made_by_source = held && held->size() > 0 && held->split(0).empty();
    if (made_by_source && test.request.split.empty() && same_data(test.request, study.sources[i].request)) {
      return first_of(held, test.request.count);
    }
  }
  return open_data(test.request, "test");
}

// Each seed redraws the images, and within a seed each scale holds the smaller ones.
Splits at_scale(const StudyData& source, Splits whole, std::int64_t scale, std::int64_t seed) {
  if (is_render_request(source.request)) {
    DataRequest request = source.request;
    request.count = scale;
    request.seed = seed;
    return training_splits(request);
  }
  if (std::cmp_greater(scale, whole.train->size())) {
    throw InputError(
        strf("the source {} has {} training images, but the scale is {}. Lower it, or give the source its "
             "own scales.",
             quote(source.name), whole.train->size(), scale));
  }
  whole.train = sample(whole.train, static_cast<std::size_t>(scale),
                       RandomStream(static_cast<std::uint64_t>(seed)).fork("scale"));
  return whole;
}

}  // namespace

StudySets open_sets(const Study& study) {
  std::vector<Splits> sources;
  sources.reserve(study.sources.size());
  for (const StudyData& source : study.sources) {
    sources.push_back(is_render_request(source.request) ? Splits{} : training_splits(source.request));
  }
  StudySets sets;
  for (const StudyData& test : study.tests)
    sets.tests.push_back({test.name, open_test(test, study, sources)});

  Seen seen;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const StudyData& source = study.sources[i];
    Splits& whole = sources[i];
    if (whole.train) {
      const std::size_t before = whole.train->size();
      for (const TestSet& test : sets.tests) {
        whole.train = without_duplicates_of(whole.train, test.data);
        whole.validation = without_duplicates_of(whole.validation, test.data);
      }
      if (const std::size_t repeats = before - whole.train->size(); repeats > 0) {
        log_info(
            strf("Left out {} training photos of {} that repeat test photos.", repeats, quote(source.name)));
      }
      if (whole.train->size() == 0) {
        throw InputError(
            strf("every training photo of {} is also a test photo. Test on other data.", quote(source.name)));
      }
    }
    for (const std::int64_t scale : source.scales.empty()
                                        ? std::vector{static_cast<std::int64_t>(whole.train->size())}
                                        : source.scales) {
      for (const std::int64_t seed : study.seeds) {
        const Splits& splits =
            sets.training.emplace_back(source.name, seed, at_scale(source, whole, scale, seed)).splits;
        seen.add(*splits.train);
        seen.add(*splits.validation);
      }
    }
  }

  for (TestSet& test : sets.tests) {
    const std::size_t before = test.data->size();
    test.data = seen.unseen(test.data);
    test.left_out = before - test.data->size();
    if (test.data->size() == 0) {
      throw InputError(
          strf("the study trains on every image of the test set {}. Use another seed, or --split test, to "
               "generate it.",
               quote(test.name)));
    }
  }
  return sets;
}

}  // namespace clocksmith
