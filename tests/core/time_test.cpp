#include <catch2/catch_test_macros.hpp>

#include "core/answer.hpp"

namespace clocksmith {

TEST_CASE("hours are taken modulo 12 and written 01 to 12") {
  CHECK(ClockTime(0, 41).text() == "12:41");
  CHECK(ClockTime(15, 5).text() == "03:05");
  CHECK(ClockTime(24, 0).text() == "12:00");
  CHECK(ClockTime(2, 60).text() == "03:00");
  CHECK(ClockTime(12, 0).plus(-1).text() == "11:59");
  CHECK(minutes_apart(ClockTime(11, 58), ClockTime(12, 3)) == 5);
}

TEST_CASE("the swap follows its definition") {
  CHECK(ClockTime(3, 30).swapped().text() == "06:18");
  CHECK(ClockTime(11, 56).swapped().text() == "11:59");
  CHECK(ClockTime(1, 5).swapped().text() == "01:05");
  int fixed = 0;
  int near = 0;
  for (int index = 0; index < ClockTime::positions; ++index) {
    const ClockTime time(0, index);
    fixed += time.swapped() == time ? 1 : 0;
    near += minutes_apart(time.swapped(), time) <= 5 ? 1 : 0;
    CHECK(std::abs(time.swapped().minute_hand().value - time.hour_hand().value) <= 6);
  }
  CHECK(fixed == 12);
  CHECK(near == 60);
}

TEST_CASE("the final answer is taken from free text") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"The clock shows 9:45 PM.", "09:45"},
      {"**08:27**", "08:27"},
      {"17:52:30", "05:52"},
      {"<think>Is it 1:11? No.</think> 11:39", "11:39"},
      {"<think>It may be 1:11", ""},
      {"<answer>2:10</answer> though 3:10 is close", "02:10"},
      {"First I thought 4:05, but it is 1:20.", "01:20"},
      {"It is 4:05; the hour hand is near 4 o'clock.", "04:05"},
      {"about 3 o'clock", "03:00"},
      {"Time:10:10", "10:10"},
      {"4.35 pm", "04:35"},
      {"10h08", "10:08"},
      {"NO CLOCK", "NO CLOCK"},
      {"There is no clock tower, but a watch shows 6:15", "06:15"},
      {"7:75", ""},
      {"123:45", ""},
      {"I am 0.95 sure of nothing", ""},
      {"", ""}};
  for (const auto& [text, expected] : cases) {
    CAPTURE(text);
    CHECK(parse_answer(text).text() == expected);
  }
  CHECK(parse_answer("9:45 p.m.").meridiem() == Meridiem::pm);
  CHECK(parse_answer("21:45").meridiem() == Meridiem::pm);
  CHECK(parse_answer("9:45 among others").meridiem() == Meridiem::unknown);
}

TEST_CASE("every answer reads back from its own text") {
  for (int code = -1; code <= Answer::no_clock_code; ++code) {
    CHECK(parse_answer(Answer::from_code(code).text()).code() == code);
  }
}

}  // namespace clocksmith
