#include "render/font.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

// clang-format off
#include <ft2build.h>
#include <freetype/freetype.h>
#include <freetype/ftoutln.h>
// clang-format on

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

constexpr std::array<std::string_view, 25> numeral_texts{
    "1",  "2",   "3",  "4", "5",  "6",   "7",    "8",  "9", "10", "11",  "12",  "I",
    "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "IIII"};

// Receives a glyph from FreeType, in font units with y turned down.
struct Pen {
  std::vector<Polygon> contours;
  double advance = 0;

  Point at(const FT_Vector* v) const {
    return {static_cast<double>(v->x) + advance, -static_cast<double>(v->y)};
  }

  // Adds a Bézier curve of any order, in steps finer than the finest level of detail.
  int curve(std::initializer_list<const FT_Vector*> controls) {
    constexpr int steps = 16;
    Polygon start{contours.back().back()};
    for (const FT_Vector* control : controls) start.push_back(at(control));
    for (int step = 1; step <= steps; ++step) {
      Polygon p = start;
      for (std::size_t n = p.size() - 1; n > 0; --n) {
        for (std::size_t i = 0; i < n; ++i) p[i] = p[i] + (p[i + 1] - p[i]) * (double{1} * step / steps);
      }
      contours.back().push_back(p[0]);
    }
    return 0;
  }
};

Pen& pen_of(void* user) {
  return *static_cast<Pen*>(user);
}

constexpr FT_Outline_Funcs pen_moves{
    .move_to =
        [](const FT_Vector* to, void* user) {
          pen_of(user).contours.push_back({pen_of(user).at(to)});
          return 0;
        },
    .line_to =
        [](const FT_Vector* to, void* user) {
          pen_of(user).contours.back().push_back(pen_of(user).at(to));
          return 0;
        },
    .conic_to = [](const FT_Vector* a, const FT_Vector* to,
                   void* user) { return pen_of(user).curve({a, to}); },
    .cubic_to = [](const FT_Vector* a, const FT_Vector* b, const FT_Vector* to,
                   void* user) { return pen_of(user).curve({a, b, to}); }};

Outline trace(FT_Face face, std::string_view text, const fs::path& path) {
  Pen pen;
  for (const char c : text) {
    const FT_UInt glyph = FT_Get_Char_Index(face, static_cast<FT_ULong>(c));
    if (glyph == 0 || FT_Load_Glyph(face, glyph, FT_LOAD_NO_SCALE) != 0 ||
        face->glyph->format != FT_GLYPH_FORMAT_OUTLINE || face->glyph->outline.n_contours == 0 ||
        FT_Outline_Decompose(&face->glyph->outline, &pen_moves, &pen) != 0) {
      throw InputError(strf("the font {} has no outline for '{}'. Choose another font.", path.string(), c));
    }
    pen.advance += static_cast<double>(face->glyph->advance.x);
  }
  Point low{HUGE_VAL, HUGE_VAL};
  Point high = low * -1;
  for (const Polygon& contour : pen.contours) {
    for (const Point& p : contour) {
      low = {std::min(low.x, p.x), std::min(low.y, p.y)};
      high = {std::max(high.x, p.x), std::max(high.y, p.y)};
    }
  }
  const double scale = 1 / std::max(high.y - low.y, 1.0);
  for (Polygon& contour : pen.contours) {
    for (Point& p : contour) p = (p - (low + high) * 0.5) * scale;
  }
  return {std::move(pen.contours), (high.x - low.x) * scale};
}

// Douglas and Peucker's simplification. Appends the points to keep of line[1..].
void simplify(std::span<const Point> line, double tolerance, Polygon& kept) {
  const Point chord = line.back() - line.front();
  const double span = length(chord);
  const auto deviation = [&](const Point& point) {
    const Point p = point - line.front();
    return span > 1e-9 ? std::abs(p.x * chord.y - p.y * chord.x) / span : length(p);
  };
  const auto farthest = std::ranges::max_element(line, {}, deviation);
  if (deviation(*farthest) <= tolerance) {
    kept.push_back(line.back());
    return;
  }
  simplify({line.begin(), farthest + 1}, tolerance, kept);
  simplify({farthest, line.end()}, tolerance, kept);
}

}  // namespace

Font::Font(const fs::path& path) {
  const std::string bytes = read_file(path, 64U << 20U);
  checksum_ = hash64(bytes);
  FT_Library library = nullptr;
  if (FT_Init_FreeType(&library) != 0) throw std::runtime_error("cannot start FreeType");
  const std::unique_ptr<FT_LibraryRec_, FT_Error (*)(FT_Library)> owner(library, FT_Done_FreeType);
  FT_Face face = nullptr;  // freed with the library
  if (FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(bytes.data()),
                         static_cast<FT_Long>(bytes.size()), 0, &face) != 0) {
    throw InputError(strf("{} is not a font. Name a TrueType or OpenType file.", path.string()));
  }
  constexpr double tolerance_pixels = 0.3;
  std::vector<std::string> texts(numeral_texts.begin(), numeral_texts.end());
  for (char letter = 'A'; letter <= 'Z'; ++letter)
    texts.emplace_back(1, FT_Get_Char_Index(face, static_cast<FT_ULong>(letter)) == 0 ? 'I' : letter);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Outline exact = trace(face, texts[i], path);
    for (std::size_t level = 0; level < detail_pixels.size(); ++level) {
      Outline& outline = outlines_[level][i];
      outline.width = exact.width;
      for (const Polygon& contour : exact.contours) {
        Polygon kept;
        simplify(contour, tolerance_pixels / detail_pixels[level], kept);
        if (kept.size() > 2) outline.contours.push_back(std::move(kept));
      }
    }
  }
}

const Outline& Font::numeral(int hour, bool roman, double pixels) const {
  return outline(static_cast<std::size_t>(hour) + (roman ? 11 : -1), pixels);
}

const Outline& Font::outline(std::size_t text, double pixels) const {
  std::size_t level = 0;
  while (level + 1 < detail_pixels.size() && detail_pixels[level] < pixels) ++level;
  return outlines_[level].at(text);
}

}  // namespace clocksmith
