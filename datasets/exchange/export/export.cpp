#include "datasets/exchange/export/export.hpp"

#include <algorithm>
#include <future>
#include <set>
#include <unordered_map>

#include <fcntl.h>
#include <unistd.h>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "datasets/exchange/export/writer.hpp"
#include "datasets/photos/licence.hpp"
#include "datasets/rendered/clock_id.hpp"
#include "datasets/splits/groups.hpp"
#include "datasets/store/import.hpp"
#include "datasets/subset.hpp"
#include "image/image.hpp"
#include "image/jpeg.hpp"

namespace clocksmith {
namespace {

constexpr std::size_t files_a_folder = 10'000;

using PairsById = std::unordered_map<std::string, const Pair*>;

// Keeps the images that have a pair. A pair for an unknown image, or with another truth, is from other data.
DatasetPtr with_pairs(const DatasetPtr& data, const PairsById& pairs) {
  std::set<std::string> found;
  Problems problems;
  DatasetPtr kept = filter(data, [&](std::size_t i) {
    const Record record = data->record(i);
    const auto pair = pairs.find(record.id);
    if (pair == pairs.end()) return false;
    found.insert(record.id);
    if (pair->second->chosen.code() != record.label.truth.code()) {
      problems.add(strf("the pair for {} chooses {}, but the image shows {}.", quote(record.id),
                        pair->second->chosen.text(), record.label.truth.text()));
    }
    return true;
  });
  for (const auto& entry : pairs) {
    if (!found.contains(entry.first))
      problems.add(strf("the pair for {} has no image in {}.", quote(entry.first), data->origin().name));
  }
  problems.throw_if_any("Export the data, split, seed and count that the pairs were made from.");
  return kept;
}

Record exported_record(const Dataset& data, std::size_t index) {
  Record record = data.record(index);
  if (const auto draw = data.draw(index)) mark_rendered(record, *draw);
  return record;
}

std::vector<std::string> tag_names_of(const Dataset& data) {
  std::set<std::string> names;
  for (std::size_t i = 0; i < (is_rendered(data) ? 1 : data.size()); ++i) {
    for (const auto& tag : exported_record(data, i).tags) names.insert(tag.first);
  }
  return {names.begin(), names.end()};
}

std::string folder_name(std::string split) {
  const auto unsafe = [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; };
  if (std::ranges::none_of(split, unsafe) && split.size() <= 60) return split;
  const std::string mark = hex(hash64(split)).substr(0, 6);  // keeps splits apart that would now look alike
  std::ranges::replace_if(split, unsafe, '_');
  return split.substr(0, 50) + "_" + mark;
}

// Trainers ignore EXIF rotation and turn transparency black, so such images are written as a viewer shows
// them.
std::string portable_image(std::string_view bytes, bool as_jpeg) {
  const bool jpeg = image_extension(bytes) == "jpg";
  if (is_plain_image(bytes) && (jpeg || !as_jpeg)) return std::string(bytes);
  const cv::Mat rgb = decode_image(bytes);
  return jpeg || as_jpeg ? encode_jpeg(rgb, 95) : encode_png(rgb);
}

class Exporter {
 public:
  Exporter(const Dataset& data, const ExportSettings& settings, const PairsById& pairs,
           const fs::path& folder, std::optional<Renderer> renderer)
      : data_(data),
        settings_(settings),
        pairs_(pairs),
        folder_(folder),
        renderer_(std::move(renderer)),
        manifest_(folder / manifest_name) {
    switch (settings.format) {
      case ExportFormat::imagefolder:
        writer_ = imagefolder_writer(folder, tag_names_of(data));
        break;
      case ExportFormat::webdataset:
        writer_ = webdataset_writer(folder, tag_names_of(data));
        break;
      case ExportFormat::control:
        writer_ = control_writer(folder);
        break;
      default:
        writer_ = chat_writer(folder, settings);
    }
  }

  // Each block's images are stored on all threads, while one more writes the records of the block before.
  void run() {
    Progress progress("export", static_cast<std::int64_t>(data_.size()));
    std::future<void> recording;
    for_each_block(data_.size(), is_rendered(data_) ? 512 : 64, [&](Indices block) {
      std::vector<Item> items(block.size());
      data_.read_images(block,
                        [&](std::size_t i, std::string_view bytes) { items[i] = store(block[i], bytes); });
      if (recording.valid()) recording.get();
      recording = std::async(std::launch::async, [this, done = std::move(items)] {
        for (const Item& item : done) record(item);
      });
      progress.advance(std::ssize(block));
    });
    recording.get();
    writer_->finish();
    sync_file_system();
    manifest_.publish();
  }

 private:
  Item store(std::size_t index, std::string_view bytes) {
    const bool in_tar = settings_.format == ExportFormat::webdataset;
    Item item{exported_record(data_, index)};
    const auto draw = data_.draw(index);
    item.key = draw ? item.record.id : strf("photo_{:09}", index);
    item.record.split = folder_name(item.record.split.empty() ? settings_.split : item.record.split);
    if (!pairs_.empty()) item.pair = pairs_.at(item.record.id);
    try {
      item.image = draw ? std::string(bytes) : portable_image(bytes, in_tar);
    } catch (const BadImage& error) {
      data_.refuse_image(index, error);
    }
    item.file = strf("{}.{}", item.key, image_extension(item.image));
    if (in_tar) return item;

    const std::string below = strf("{}/part{:04}", item.record.split, index / files_a_folder);
    if (const std::scoped_lock lock(mutex_); made_.insert(below).second) make_folder(folder_ / below);
    item.file = below + "/" + item.file;
    write_unsynced(folder_ / item.file, std::exchange(item.image, {}));
    if (renderer_ && draw) write_control_images(*renderer_, draw->index, item.key, folder_);
    return item;
  }

  // The manifest is a label file too, so an export can be read back as data.
  void record(const Item& item) {
    writer_->add(item);
    Json line{{"file", item.file}, {"id", item.record.id}, {"split", item.record.split}};
    line.update(label_fields(item.record, {}));
    if (!item.record.label.box) line.erase("bbox");
    for (const auto& [name, value] : item.record.tags) line.emplace(name, value);
    manifest_.append(json_text(line) + "\n");
  }

  void sync_file_system() const {
    const int descriptor = ::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const int status = ::syncfs(descriptor);
    ::close(descriptor);
    if (status != 0)
      throw std::runtime_error(
          strf("cannot write in {}. Free some space and run the command again.", folder_.string()));
  }

  const Dataset& data_;
  const ExportSettings& settings_;
  const PairsById& pairs_;
  fs::path folder_;
  std::optional<Renderer> renderer_;
  AtomicFile manifest_;
  std::unique_ptr<Writer> writer_;
  std::mutex mutex_;
  std::set<std::string> made_;
};

void check_settings(const ExportSettings& settings, const Dataset& data) {
  const std::string& format = export_format_names[static_cast<std::size_t>(settings.format)];
  const bool chat = settings.format == ExportFormat::trl || settings.format == ExportFormat::llamafactory ||
                    settings.format == ExportFormat::llava;
  if (!chat && (!settings.pairs.empty() || !settings.prompt.empty())) {
    throw InputError(
        strf("--format is {}, which has no prompts or pairs. Use trl, llamafactory or llava.", format));
  }
  if (settings.prompt.contains("<image>")) {
    throw InputError("--prompt holds <image>, which the export adds where it belongs. Remove it.");
  }
  if (settings.format == ExportFormat::control && !is_rendered(data)) {
    throw InputError(strf(
        "--format control needs rendered clocks, but {} holds photos. Give a generated set or render:PRESET.",
        data.origin().name));
  }
}

}  // namespace

Exported export_data(const DatasetPtr& data, const ExportSettings& settings, const fs::path& folder) {
  check_settings(settings, *data);
  PairsById pairs;
  Digest choices;
  for (const Pair& pair : settings.pairs) {
    if (!pairs.emplace(pair.id, &pair).second)
      throw InputError(strf("there are two pairs for {}. Keep one.", quote(pair.id)));
    choices.add(pair.id).add_value(pair.rejected.code());
  }
  const DatasetPtr wanted = with_group_column(pairs.empty() ? data : with_pairs(data, pairs));
  const DatasetPtr allowed =
      settings.include_restricted || is_rendered(*wanted)
          ? wanted
          : filter(wanted, [&](std::size_t i) { return !is_restricted(wanted->record(i)); });
  if (allowed->size() == 0) {
    throw InputError(
        strf("all {} images are marked as not redistributable. Pass --include-restricted to export them for "
             "your own use.",
             wanted->size()));
  }
  std::optional<Renderer> renderer;
  if (settings.format == ExportFormat::control) renderer = renderer_of(data->origin());

  if (!folder_settings(folder, export_kind)) {
    constexpr double bytes_a_file = 3000;  // its record, and the unused end of its last block
    require_space(folder, estimate_bytes(*allowed) * (renderer ? 2 : 1) +
                              bytes_a_file * static_cast<double>(allowed->size()));
  }
  claim_folder(folder, export_kind,
               {{"format", export_format_names[static_cast<std::size_t>(settings.format)]},
                {"count", allowed->size()},
                {"data", content_key(*allowed)},
                {"records", is_rendered(*allowed) ? "" : records_key(*allowed)},
                {"split", settings.split},
                {"prompt", settings.prompt},
                {"pairs", pairs.empty() ? "" : choices.text()},
                {"source", data->origin().settings}});
  Exporter(*allowed, settings, pairs, folder, std::move(renderer)).run();
  return {allowed->size(), wanted->size() - allowed->size()};
}

}  // namespace clocksmith
