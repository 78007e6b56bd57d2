#include "analysis/report/pen.hpp"

#include <cmath>
#include <cstdlib>
#include <numbers>

#include <plplot.h>

#include "analysis/wrap.hpp"
#include "core/folder.hpp"

namespace clocksmith {
namespace {

void with_coordinates(std::span<const Point> points, void (*draw)(PLINT, const PLFLT*, const PLFLT*)) {
  std::vector<double> x;
  std::vector<double> y;
  for (const Point& point : points) {
    x.push_back(point.x);
    y.push_back(point.y);
  }
  draw(static_cast<PLINT>(points.size()), x.data(), y.data());
}

}  // namespace

Pen::Pen(const char* device, double width, double height) {
  setenv("PLPLOT_LIB", resource("plplot").c_str(), 1);
  // The environment that built this may be gone, and with it the list of where fonts are.
  setenv("FONTCONFIG_FILE", resource("templates/fonts.conf").c_str(), 1);
  plsdev(device);
  plsfile(open_memstream(&buffer_, &length_));
  plspage(0, 0, static_cast<PLINT>(width), static_cast<PLINT>(height), 0, 0);
  plscolbg(255, 255, 255);
  plinit();
  pladv(0);
  plschr(std::string_view(device) == "svg" ? 3.3 : 3.5, 1);
  plvpor(0, 1, 0, 1);
  plwind(0, width, height, 0);
}

Pen::~Pen() {
  if (open_) plend();
  std::free(buffer_);  // NOLINT(cppcoreguidelines-no-malloc): open_memstream's
}

double Pen::advance(std::string_view character) {
  if (character.size() > 1) return terminal_columns(character) > 1 ? 14 : 9;
  if (std::string_view("iljtfr.,:;!|'()[] -").contains(character)) return 4.6;
  if (std::string_view("mwMW@%").contains(character)) return 12.4;
  return character >= "A" && character <= "Z" ? 9.4 : 7.7;
}

void Pen::use(unsigned colour, double opacity) {
  const auto channel = [&](unsigned shift) { return static_cast<PLINT>(colour >> shift & 0xFFU); };
  plscol0a(1, channel(16), channel(8), channel(0), opacity);
  plcol0(1);
}

void Pen::stroke(std::span<const Point> points, double width) {
  plwidth(width);
  if (points.size() > 1) with_coordinates(points, plline);
}

void Pen::fill(std::span<const Point> points) {
  if (points.size() > 2) with_coordinates(points, plfill);
}

void Pen::box(double left, double right, double top, double bottom) {
  fill(std::array<Point, 4>{{{left, top}, {right, top}, {right, bottom}, {left, bottom}}});
}

std::vector<Point> Pen::circle(Point centre, double radius) {
  const int sides = radius < 2 ? 6 : 16;
  std::vector<Point> points;
  for (int i = 0; i <= sides; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    points.push_back({centre.x + radius * std::cos(angle), centre.y + radius * std::sin(angle)});
  }
  return points;
}

void Pen::write(const std::string& text, Point at, double anchor, Style style) {
  // PLplot takes # for the start of a command, and its drivers escape the rest.
  std::string literal = style == Style::bold ? "#<bold/>" : "";
  for (const char c : text) literal.append(c == '#' ? 2 : 1, c);
  const bool upright = style == Style::upright;
  if (!text.empty()) plptex(at.x, at.y, upright ? 0 : 1, upright ? -1 : 0, anchor, literal.c_str());
}

std::string Pen::finish() {
  open_ = false;
  plend();  // closes the stream
  return {buffer_, length_};
}

}  // namespace clocksmith
