#include "analysis/plot.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include <plplot.h>

#include "core/folder.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

constexpr int ink = 1;
constexpr int grid = 2;
constexpr int first_series = 3;
// Paper, ink, grid, and then Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array<unsigned, 11> colours{0xFFFFFF, 0x222222, 0xDDDDDD, 0x0072B2, 0x009E73, 0xE69F00,
                                           0xD55E00, 0xCC79A7, 0x56B4E9, 0x000000, 0x888888};
constexpr std::array<const char*, 4> markers{"●", "■", "▲", "◆"};

// One page of PLplot's, written to memory.
class Figure {
 public:
  Figure(int width, int height) {
    setenv("PLPLOT_LIB", resource("plplot").c_str(), 1);
    plsdev("svg");
    plsfile(open_memstream(&buffer_, &length_));
    plspage(0, 0, width, height, 0, 0);
    for (std::size_t i = 0; i < colours.size(); ++i) {
      const auto channel = [&](unsigned shift) { return static_cast<PLINT>(colours[i] >> shift & 0xFFU); };
      plscol0(static_cast<PLINT>(i), channel(16), channel(8), channel(0));
    }
    plinit();
    pladv(0);
  }
  Figure(const Figure&) = delete;
  Figure& operator=(const Figure&) = delete;
  ~Figure() {
    if (open_) plend();
    std::free(buffer_);  // NOLINT(cppcoreguidelines-no-malloc): open_memstream's
  }

  std::string svg() {
    open_ = false;
    plend();  // closes the stream
    const std::string_view document(buffer_, length_);
    return std::string(document.substr(document.find("<svg")));
  }

 private:
  char* buffer_ = nullptr;
  std::size_t length_ = 0;
  bool open_ = true;
};

// PLplot takes # for the start of a command, and its SVG driver escapes the rest.
std::string literal(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '#' ? 2 : 1, static_cast<unsigned char>(c) < 0x20 ? ' ' : c);
  return escaped;
}

std::size_t number_of(std::vector<std::string>& names, const std::string& name) {
  const auto at = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (at == names.size()) names.push_back(name);
  return at;
}

struct Series {
  std::size_t source = 0;
  std::size_t objective = 0;
  std::vector<PLFLT> x, y, low, high;
};

void set_colour(std::size_t objective) {
  plcol0(first_series + static_cast<PLINT>(objective % (colours.size() - first_series)));
}

void draw_axes(const std::set<std::int64_t>& scales, double left, double right, double top) {
  plvpor(0.09, 0.76, 0.15, 0.96);
  plwind(left, right, 0, top);
  plschr(0, 1);
  plcol0(grid);
  plbox("", 0, 0, "g", 0, 0);
  plcol0(ink);
  plbox("b", 0, 0, "bintv", 0, 0);
  double last = -1;
  for (const std::int64_t scale : scales) {
    const double at = (std::log10(static_cast<double>(scale)) - left) / (right - left);
    if (at - last < 0.08) continue;
    plmtex("b", 1.4, at, 0.5, count_text(scale).c_str());
    last = at;
  }
  plmtex("b", 3.4, 0.5, 0.5, "Training images (log scale)");
  plmtex("l", 3.8, 0.5, 0.5, "Full-time accuracy, B (%)");
}

// Colours stand for objectives, and markers for sources.
void draw_key(const std::vector<std::string>& objectives, const std::vector<std::string>& sources) {
  plvpor(0.78, 1, 0.02, 0.96);
  const auto rows = static_cast<double>(std::max<std::size_t>(14, objectives.size() + sources.size() + 2));
  plwind(0, 1, rows, 0);
  PLFLT y = 0.5;
  const auto name = [&](const std::string& text) {
    plcol0(ink);
    plptex(0.2, y++, 1, 0, 0, literal(text).c_str());
  };
  for (std::size_t i = 0; i < objectives.size(); ++i) {
    set_colour(i);
    plwidth(3);
    pljoin(0.02, y, 0.15, y);
    name(objectives[i]);
  }
  ++y;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const PLFLT x = 0.085;
    plstring(1, &x, &y, markers[i % markers.size()]);
    name(sources[i]);
  }
}

}  // namespace

std::string scale_plot(std::span<const Arm> arms) {
  std::vector<const Arm*> by_scale;
  std::vector<std::string> sources;
  std::vector<std::string> objectives;
  std::set<std::int64_t> scales;
  for (const Arm& arm : arms) {
    by_scale.push_back(&arm);
    number_of(sources, arm.source);
    number_of(objectives, arm.objective);
    scales.insert(arm.scale);
  }
  std::ranges::stable_sort(by_scale, {}, &Arm::scale);
  const double least = std::log10(static_cast<double>(*scales.begin()));
  const double most = std::log10(static_cast<double>(*scales.rbegin()));
  const double margin = std::max(0.5, most - least) * 0.15;

  std::vector<Series> all(sources.size() * objectives.size());
  double top = 10;
  for (const Arm* arm : by_scale) {
    const std::size_t source = number_of(sources, arm->source);
    const std::size_t objective = number_of(objectives, arm->objective);
    const std::size_t at = source * objectives.size() + objective;
    Series& series = all[at];
    series.source = source;
    series.objective = objective;
    // Series stand a little apart, so that their bars do not hide each other.
    const double offset =
        ((static_cast<double>(objective) + 0.5) / static_cast<double>(objectives.size()) - 0.5) * margin *
        0.7;
    const Estimate accuracy = estimate_accuracy(arm->right);
    series.x.push_back(std::log10(static_cast<double>(arm->scale)) + offset);
    series.y.push_back(100 * accuracy.value);
    series.low.push_back(100 * accuracy.low);
    series.high.push_back(100 * accuracy.high);
    top = std::max(top, std::ceil(10 * accuracy.high) * 10);
  }

  Figure figure(760, 400);
  draw_axes(scales, least - margin, most + margin, top);
  for (const Series& series : all) {
    const auto count = static_cast<PLINT>(series.x.size());
    if (count == 0) continue;
    set_colour(series.objective);
    plwidth(1);
    plerry(count, series.x.data(), series.low.data(), series.high.data());
    plwidth(2);
    plline(count, series.x.data(), series.y.data());
    plstring(count, series.x.data(), series.y.data(), markers[series.source % markers.size()]);
  }
  draw_key(objectives, sources);
  return figure.svg();
}

}  // namespace clocksmith
