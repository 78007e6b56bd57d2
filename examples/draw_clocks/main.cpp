// Prints the labels of three clocks and saves their pictures. It links no LibTorch.

#include <iostream>

#include "core/files.hpp"
#include "datasets/open.hpp"

int main() try {
  const clocksmith::DatasetPtr clocks = clocksmith::open_whole({.data = "render:synclock", .count = 3});
  const auto indices = clocksmith::index_range(0, clocks->size());
  clocks->read_images(indices, [&](std::size_t i, std::string_view jpeg) {
    clocksmith::write_file(clocks->record(i).id + ".jpg", jpeg);
  });
  for (const std::size_t i : indices) {
    std::cout << clocks->record(i).id << ' ' << clocks->label(i).truth.text() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
