#include "datasets/seen.hpp"

#include "core/hash.hpp"
#include "datasets/subset.hpp"

namespace clocksmith {
namespace {

std::uint64_t from_hex(const std::string& text) {
  return std::stoull(text, nullptr, 16);
}

}  // namespace

Seen::Seen(const Json& saved) {
  for (const auto& item : saved.at("streams").items())
    streams_[from_hex(item.key())] = item.value().get<std::uint64_t>();
  for (const Json& photo : saved.at("photos")) photos_.insert(from_hex(photo.get<std::string>()));
}

void Seen::add(const Dataset& data) {
  std::vector<std::size_t> photos;
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (const auto draw = data.draw(i)) {
      std::uint64_t& count = streams_[draw->stream];
      count = std::max(count, draw->index + 1);
    } else {
      photos.push_back(i);
    }
  }
  for (const std::uint64_t checksum : data.checksums(photos)) photos_.insert(checksum);
}

DatasetPtr Seen::unseen(const DatasetPtr& data) const {
  std::vector<std::uint64_t> checksums;
  if (!photos_.empty() && !is_rendered(*data)) checksums = data->checksums(index_range(0, data->size()));
  return filter(data, [&](std::size_t i) {
    const auto draw = data->draw(i);
    if (!draw) return checksums.empty() || !photos_.contains(checksums[i]);
    const auto stream = streams_.find(draw->stream);
    return stream == streams_.end() || draw->index >= stream->second;
  });
}

Json Seen::to_json() const {
  Json saved{{"streams", Json::object()}, {"photos", Json::array()}};
  for (const auto& [stream, count] : streams_) saved["streams"][hex(stream)] = count;
  for (const std::uint64_t checksum : photos_) saved["photos"].push_back(hex(checksum));
  return saved;
}

}  // namespace clocksmith
