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
  cv::Scalar mean;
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
  Signature signature{.mean = cv::mean(rgb)};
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
  if (std::popcount(a.hash ^ b.hash) > 18 || cv::norm(a.mean - b.mean) > 10) return false;
  int total = 0;
  for (std::size_t i = 0; i < a.grey.size(); ++i) total += std::abs(a.grey[i] - b.grey[i]);
  return total <= 8 * coarse_size * coarse_size;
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

struct Thumbnail {
  cv::Mat grey;
  cv::Mat colours;  // far coarser, as recompression smears colour
};

Thumbnail thumbnail_of(std::string_view bytes) {
  // It is stretched to a square. Padded, a copy whose size was rounded would not line up with its original.
  const cv::Mat rgb = decode_view(bytes, std::nullopt, {Framing::stretched, fine_size});
  // A thin frame, or a JPEG's partial last block, may change the outermost pixels.
  const cv::Range inside(2, fine_size - 2);
  Thumbnail made;
  cv::GaussianBlur(grey_of(rgb(inside, inside)), made.grey, {5, 5}, 0);
  cv::resize(rgb, made.colours, {coarse_size, coarse_size}, 0, 0, cv::INTER_AREA);
  return made;
}

// The most by which a value of either picture lies outside the other's neighbouring values. Less than that is
// explained by blur or a slight shift.
double unexplained(const cv::Mat& a, const cv::Mat& b) {
  double most = 0;
  for (const auto& [one, other] : {std::tie(a, b), std::tie(b, a)}) {
    cv::Mat high;
    cv::Mat low;
    cv::dilate(other, high, {});
    cv::erode(other, low, {});
    most = std::max(
        {most, cv::norm(cv::Mat(one - high), cv::NORM_INF), cv::norm(cv::Mat(low - one), cv::NORM_INF)});
  }
  return most;
}

// Copies differ a little everywhere. Two pictures of one clock differ much, in the few places of the hands.
// "Much" is less in a picture that has little contrast.
bool same_picture(const Thumbnail& a, const Thumbnail& b) {
  double darkest = 0;
  double lightest = 0;
  cv::minMaxLoc(a.grey, &darkest, &lightest);
  const double grey_levels = std::min(24.0, 6 + (lightest - darkest) / 8);
  return unexplained(a.colours, b.colours) <= 16 && unexplained(a.grey, b.grey) <= grey_levels;
}

void confirm(const Dataset& data, std::span<const Candidate> candidates, Groups& groups) {
  std::vector<std::size_t> involved;
  for (const auto& [a, b] : candidates) involved.insert(involved.end(), {a, b});
  std::ranges::sort(involved);
  involved.erase(std::ranges::unique(involved).begin(), involved.end());
  std::vector<Thumbnail> fine(involved.size());
  data.read_images(involved, [&](std::size_t i, std::string_view bytes) { fine[i] = thumbnail_of(bytes); });
  const auto view = [&](std::size_t index) -> const Thumbnail& {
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
