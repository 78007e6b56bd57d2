#include <set>

#include <catch2/catch_test_macros.hpp>

#include "core/random.hpp"
#include "core/text.hpp"
#include "tests/support/helpers.hpp"

namespace clocksmith {

TEST_CASE("counts take k and M") {
  CHECK(parse_count("12k") == 12'000);
  CHECK(parse_count("1.1M") == 1'100'000);
  CHECK(parse_count("1_000") == 1'000);
  for (const char* bad : {"", "k", "1.5", "12x", "nan", "1e30"}) CHECK_FALSE(parse_count(bad));
  CHECK(count_text(64'000) == "64k");
}

TEST_CASE("names sort as people number them") {
  std::vector<std::string> names{"10.jpg", "b1.jpg", "2.jpg", "02.jpg", "a10.jpg", "a9.jpg"};
  std::ranges::sort(names, natural_less);
  CHECK(join(names, " ") == "02.jpg 2.jpg 10.jpg a9.jpg a10.jpg b1.jpg");
}

TEST_CASE("text stays text in a spreadsheet") {
  CHECK(csv_cell("=1+1") == "'=1+1");
  CHECK(csv_cell("-a.jpg", "./") == "./-a.jpg");
  CHECK(csv_cell("a, \"b\"") == "\"a, \"\"b\"\"\"");
}

TEST_CASE("a fork depends on its path alone") {
  RandomStream used(7);
  used.bits();
  CHECK(used.fork(3).bits() == RandomStream(7).fork(3).bits());
  std::set<std::uint64_t> firsts;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    for (std::uint64_t index = 0; index < 50; ++index) firsts.insert(RandomStream(seed).fork(index).bits());
  }
  CHECK(firsts.size() == 2500);
}

TEST_CASE("a shuffle is a permutation, and each item is as likely to come first") {
  for (const std::uint64_t count : {1U, 2U, 5U, 64U, 1000U}) {
    std::set<std::uint64_t> seen;
    for (std::uint64_t i = 0; i < count; ++i) seen.insert(shuffled(RandomStream(count), count, i));
    CHECK(seen.size() == count);
    CHECK(*seen.rbegin() == count - 1);
  }
  std::array<int, 5> firsts{};
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) ++firsts.at(shuffled(RandomStream(seed), 5, 0));
  for (const int times : firsts) CHECK(std::abs(times - 2000) < 160);  // four standard deviations
}

TEST_CASE("a homography reaches the corners that it was made for") {
  RandomStream random(1);
  const std::array<Point, 4> square{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
  for (int trial = 0; trial < 100; ++trial) {
    std::array<Point, 4> corners = square;
    for (Point& corner : corners) corner = corner + Point{random.within(0.4), random.within(0.4)};
    const Homography map = Homography::onto_corners(corners);
    for (std::size_t i = 0; i < 4; ++i) CHECK(distance(map(square[i]), corners[i]) < 1e-9);
  }
}

TEST_CASE("a file that is never published leaves the old one and no draft") {
  const TempFolder folder;
  write_file(folder / "a", "old");
  AtomicFile(folder / "a").append("new");
  CHECK(read_file(folder / "a") == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("only the drafts of dead writers are removed") {
  const TempFolder folder;
  AtomicFile live(folder / "a");
  live.append("text");
  live.seek(0);
  const fs::path dead = live.draft().string() + "0";
  fs::copy_file(live.draft(), dead);
  remove_dead_drafts(folder.path());
  CHECK(fs::exists(live.draft()));
  CHECK_FALSE(fs::exists(dead));
}

}  // namespace clocksmith
