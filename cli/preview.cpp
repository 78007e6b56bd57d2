#include "analysis/audit/sheet.hpp"
#include "cli/commands.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "datasets/open_splits.hpp"

namespace clocksmith {

void preview_command(CommandLine& line) {
  constexpr std::size_t usual_count = 48;
  constexpr std::size_t most = 1000;
  DataRequest request{.need = Need::labels};
  std::string out;
  std::optional<Framing> view;
  std::int64_t size = 160;
  request.data = line.require(text_field("out", out, "the PNG file"))
                     .accept({view_field(view),
                              count_field("size", size, {64, 512}, "pixels along the side of each picture")})
                     .accept_data(request)
                     .parse(1, 1)
                     .front();
  if (lower(fs::path(out).extension().string()) != ".png")
    line.refuse(strf("--out is {}, but must end in .png. Correct it.", quote(out)));
  if (std::cmp_greater(request.count, most))
    line.refuse(strf("--count is {}, but a sheet holds at most {}. Lower it.", request.count, most));
  if (view && uses_detector(*view))
    line.refuse("a sheet shows box or whole. To see what the detector finds, use `read --draw DIR`.");
  if (request.split.empty()) line.refuse_idle({"group"}, "the splits that --split makes");
  const std::size_t wanted = request.count > 0 ? static_cast<std::size_t>(request.count) : usual_count;
  if (!is_render_request(request)) request.count = 0;
  const DatasetPtr whole = open_whole(request);
  if (fs::exists(out) && !is_rendered(*whole)) {
    const fs::path root =
        fs::is_directory(request.data) ? fs::path(request.data) : fs::absolute(request.data).parent_path();
    const std::string id = fs::relative(out, root);
    if (std::ranges::any_of(index_range(0, whole->size()),
                            [&](std::size_t i) { return whole->record(i).id == id; }))
      line.refuse(
          strf("--out is {}, but must not replace a picture of the input. Give another name.", quote(out)));
  }
  const DatasetPtr data = part_of(whole, request, "");
  const std::size_t count = std::min(wanted, data->size());
  // A real clock is often a small part of its photo.
  const Framing framing = view.value_or(is_rendered(*data) ? Framing::whole : Framing::box);
  const auto columns = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(count) * 4 / 3)));
  write_file(out, contact_sheet(*data, index_range(0, count), {framing, static_cast<int>(size)}, columns));
  print(out + "\n");
}

}  // namespace clocksmith
