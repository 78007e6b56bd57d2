#include "datasets/duplicates.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include <opencv2/imgproc.hpp>
#include <tbb/parallel_sort.h>

#include "core/progress.hpp"
#include "core/random.hpp"
#include "datasets/image.hpp"

// Three sieves, each finer and dearer than the last: a 64-bit hash proposes neighbours, a 16 px thumbnail
// drops most, and a 128 px one, fine enough to show where the hands point, decides.

namespace clocksmith {
namespace {

constexpr int coarse_size = 16;
constexpr int fine_size = 128;
constexpr View first_look{Framing::whole, 64};  // the built-in reader's view, so the cache serves both

struct Signature {
  std::uint64_t hash = 0;
  std::array<std::uint8_t, std::size_t{coarse_size} * coarse_size> grey{};
};

using Candidate = std::pair<std::size_t, std::size_t>;

cv::Mat grey_of(const cv::Mat& rgb) {
  cv::Mat grey;
  cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  return grey;
}

// The hash has the signs of the lowest frequencies.
Signature signature_of(const cv::Mat& rgb) {
  Signature signature;
  cv::Mat coarse(coarse_size, coarse_size, CV_8U, signature.grey.data());
  cv::resize(grey_of(rgb), coarse, coarse.size(), 0, 0, cv::INTER_AREA);
  cv::Mat_<float> spectrum;
  cv::dct(cv::Mat_<float>(coarse), spectrum);
  // Centred clocks are nearly symmetric, which leaves many frequencies near 0. Against a threshold a little
  // above 0, their bits do not flip with every rounding.
  constexpr float threshold = 3;
  for (int i = 0; i < 64; ++i)
    signature.hash = signature.hash << 1U | (spectrum(i / 8, i % 8) > threshold ? 1U : 0U);
  return signature;
}

bool look_alike(const Signature& a, const Signature& b) {
  if (std::popcount(a.hash ^ b.hash) > 18) return false;
  int total = 0;
  for (std::size_t i = 0; i < a.grey.size(); ++i) total += std::abs(a.grey[i] - b.grey[i]);
  return total <= 9 * coarse_size * coarse_size;
}

// Sorts by the hash's bits in several random orders. Hashes that differ in few bits are close in at least
// one.
std::vector<Candidate> propose(const std::vector<Signature>& signatures,
                               const std::vector<std::size_t>& distinct) {
  constexpr std::size_t orders = 24;
  constexpr std::size_t reach = 8;
  std::vector<Candidate> candidates;
  std::vector<std::pair<std::uint64_t, std::size_t>> sorted(distinct.size());
  for (std::size_t order = 0; order < orders; ++order) {
    std::array<std::uint64_t, 64> source{};
    for (std::size_t bit = 0; bit < source.size(); ++bit)
      source[bit] = shuffled(RandomStream(order), 64, bit);
    parallel_each(distinct.size(), [&](std::size_t i) {
      std::uint64_t key = 0;
      for (const std::uint64_t bit : source) key = key << 1U | (signatures[distinct[i]].hash >> bit & 1U);
      sorted[i] = {key, distinct[i]};
    });
    tbb::parallel_sort(sorted);
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      for (std::size_t j = i + 1; j < std::min(sorted.size(), i + 1 + reach); ++j) {
        const auto [a, b] = std::minmax(sorted[i].second, sorted[j].second);
        if (look_alike(signatures[a], signatures[b])) candidates.emplace_back(a, b);
      }
    }
    tbb::parallel_sort(candidates);
    candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
  }
  return candidates;
}

// Copies differ a little everywhere. Two pictures of one clock differ much, in the few places of the hands.
bool same_picture(const cv::Mat& a, const cv::Mat& b) {
  // A value that lies between the other picture's neighbouring values is explained by blur or a slight shift.
  const auto unexplained = [](const cv::Mat& one, const cv::Mat& other) {
    cv::Mat high;
    cv::Mat low;
    cv::dilate(other, high, {});
    cv::erode(other, low, {});
    cv::Mat excess = cv::max(cv::Mat(one - high), cv::Mat(low - one));
    return cv::norm(excess, cv::NORM_INF);
  };
  constexpr double most_grey_levels = 24;
  return unexplained(a, b) <= most_grey_levels && unexplained(b, a) <= most_grey_levels;
}

void confirm(const Dataset& data, std::span<const Candidate> candidates, Groups& groups) {
  std::vector<std::size_t> involved;
  for (const auto& [a, b] : candidates) involved.insert(involved.end(), {a, b});
  std::ranges::sort(involved);
  involved.erase(std::ranges::unique(involved).begin(), involved.end());
  std::vector<cv::Mat> fine(involved.size());
  // These are stretched to a square. Padded, a copy whose size was rounded would not line up with its
  // original.
  constexpr Box everything{0, 0, 1e8, 1e8};
  data.read_images(involved, [&](std::size_t i, std::string_view bytes) {
    const cv::Mat rgb = decode_view(bytes, everything, {Framing::box, fine_size});
    // A thin frame, or a JPEG's partial last block, may change the outermost pixels.
    constexpr int rim = 2;
    cv::GaussianBlur(grey_of(rgb({rim, fine_size - rim}, {rim, fine_size - rim})), fine[i], {5, 5}, 0);
  });
  const auto view = [&](std::size_t index) -> const cv::Mat& {
    return fine[static_cast<std::size_t>(std::ranges::lower_bound(involved, index) - involved.begin())];
  };
  for (const auto& [a, b] : candidates) {
    if (groups.first(a) != groups.first(b) && same_picture(view(a), view(b))) groups.join(a, b);
  }
}

}  // namespace

std::size_t Groups::first(std::size_t index) {
  while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
  return index;
}

void Groups::join(std::size_t a, std::size_t b) {
  const std::size_t x = first(a);
  const std::size_t y = first(b);
  parents_[std::max(x, y)] = std::min(x, y);
}

Groups find_duplicates(const Dataset& data) {
  Groups groups(data.size());
  std::vector<std::size_t> distinct;
  std::unordered_map<std::uint64_t, std::size_t> by_checksum;
  const auto checksums = data.checksums(index_range(0, data.size()));
  for (std::size_t i = 0; i < checksums.size(); ++i) {
    const auto [first, added] = by_checksum.try_emplace(checksums[i], i);
    if (added) distinct.push_back(i);
    groups.join(first->second, i);
  }
  by_checksum = {};

  std::vector<Signature> signatures(data.size());
  Progress progress("find duplicates", static_cast<std::int64_t>(distinct.size()));
  data.read_views(distinct, first_look, [&](std::size_t i, const cv::Mat& rgb) {
    signatures[distinct[i]] = signature_of(rgb);
    progress.advance(1);
  });
  const std::vector<Candidate> candidates = propose(signatures, distinct);
  constexpr std::size_t block = 4096;
  for (std::size_t first = 0; first < candidates.size(); first += block) {
    confirm(data, std::span(candidates).subspan(first, std::min(block, candidates.size() - first)), groups);
  }
  return groups;
}

}  // namespace clocksmith
