#include "datasets/subset.hpp"

#include <algorithm>

namespace clocksmith {
namespace {

struct Place {
  std::size_t part;
  std::size_t index;
};

// Images of other sets, found through a function.
class Mapped final : public Dataset {
 public:
  Mapped(std::vector<DatasetPtr> parts, std::size_t size, std::function<Place(std::size_t)> place)
      : Dataset(parts.front()->origin()), parts_(std::move(parts)), size_(size), place_(std::move(place)) {}

  std::size_t size() const override { return size_; }
  Record record(std::size_t index) const override { return ask(&Dataset::record, index); }
  Label label(std::size_t index) const override { return ask(&Dataset::label, index); }
  std::string split(std::size_t index) const override { return ask(&Dataset::split, index); }
  std::optional<Draw> draw(std::size_t index) const override { return ask(&Dataset::draw, index); }

  void read_images(Indices indices, const ImageSink& sink) const override {
    for_each_part(indices, [&](const Dataset& part, Indices inner, Indices positions) {
      part.read_images(inner, [&](std::size_t i, std::string_view bytes) { sink(positions[i], bytes); });
    });
  }

  void read_views(Indices indices, View view, const ViewSink& sink) const override {
    for_each_part(indices, [&](const Dataset& part, Indices inner, Indices positions) {
      part.read_views(inner, view, [&](std::size_t i, const cv::Mat& rgb) { sink(positions[i], rgb); });
    });
  }

  std::vector<std::uint64_t> checksums(Indices indices) const override {
    std::vector<std::uint64_t> sums(indices.size());
    for_each_part(indices, [&](const Dataset& part, Indices inner, Indices positions) {
      const auto found = part.checksums(inner);
      for (std::size_t i = 0; i < found.size(); ++i) sums[positions[i]] = found[i];
    });
    return sums;
  }

 private:
  template <class Result>
  Result ask(Result (Dataset::*question)(std::size_t) const, std::size_t index) const {
    const Place place = place_(index);
    return (*parts_[place.part].*question)(place.index);
  }

  void for_each_part(Indices indices,
                     const std::function<void(const Dataset&, Indices, Indices)>& visit) const {
    std::vector<std::vector<std::size_t>> inner(parts_.size());
    std::vector<std::vector<std::size_t>> positions(parts_.size());
    for (std::size_t i = 0; i < indices.size(); ++i) {
      const Place place = place_(indices[i]);
      inner[place.part].push_back(place.index);
      positions[place.part].push_back(i);
    }
    for (std::size_t part = 0; part < parts_.size(); ++part)
      visit(*parts_[part], inner[part], positions[part]);
  }

  std::vector<DatasetPtr> parts_;
  std::size_t size_;
  std::function<Place(std::size_t)> place_;
};

}  // namespace

DatasetPtr slice(DatasetPtr data, std::size_t first, std::size_t count) {
  if (first + count > data->size()) throw std::out_of_range("a slice reaches past the end of its data");
  return std::make_shared<Mapped>(std::vector{std::move(data)}, count,
                                  [first](std::size_t i) { return Place{0, first + i}; });
}

DatasetPtr select(DatasetPtr data, std::vector<std::size_t> indices) {
  const std::size_t count = indices.size();
  return std::make_shared<Mapped>(std::vector{std::move(data)}, count,
                                  [list = std::move(indices)](std::size_t i) { return Place{0, list[i]}; });
}

DatasetPtr sample(DatasetPtr data, std::size_t count, const RandomStream& order) {
  const std::size_t size = data->size();
  if (count > size) throw std::out_of_range("a sample is larger than its data");
  return std::make_shared<Mapped>(std::vector{std::move(data)}, count,
                                  [=](std::size_t i) { return Place{0, shuffled(order, size, i)}; });
}

DatasetPtr filter(const DatasetPtr& data, const std::function<bool(std::size_t)>& keep) {
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < data->size(); ++i) {
    if (keep(i)) kept.push_back(i);
  }
  return kept.size() == data->size() ? data : select(data, std::move(kept));
}

DatasetPtr concatenate(std::vector<DatasetPtr> parts) {
  std::vector<std::size_t> starts{0};
  for (const auto& part : parts) starts.push_back(starts.back() + part->size());
  return std::make_shared<Mapped>(std::move(parts), starts.back(), [starts](std::size_t i) {
    const auto part = static_cast<std::size_t>(std::ranges::upper_bound(starts, i) - starts.begin()) - 1;
    return Place{part, i - starts[part]};
  });
}

}  // namespace clocksmith
