// read_speed DATA THREADS COUNT: prints, as JSON, how long a set takes to open, and how many images a second
// it gives as the built-in reader's views, in order and shuffled.

#include <iostream>

#include <opencv2/core/utility.hpp>
#include <tbb/global_control.h>

#include "core/progress.hpp"
#include "datasets/open.hpp"
#include "datasets/subset.hpp"

int main(int count, char** arguments) try {
  using namespace clocksmith;
  if (count != 4) throw std::invalid_argument("usage: read_speed DATA THREADS COUNT");
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, std::stoul(arguments[2]));
  cv::setNumThreads(0);
  const Stopwatch opening;
  const DatasetPtr data = open_whole({.data = arguments[1]});
  Json figures{{"open_seconds", opening.seconds()}};

  const std::size_t wanted = std::min(data->size(), std::stoul(arguments[3]));
  const auto rate = [&](const DatasetPtr& part) {
    const Stopwatch watch;
    for_each_block(wanted, 2048, [&](Indices block) {
      part->read_views(block, {Framing::box, 64}, [](std::size_t /*position*/, const cv::Mat& /*rgb*/) {});
    });
    return static_cast<double>(wanted) / watch.seconds();
  };
  figures["shuffled"] = rate(sample(data, wanted, RandomStream(0)));
  figures["sequential"] = rate(slice(data, 0, wanted));
  std::cout << json_text(figures) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
