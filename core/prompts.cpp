#include "core/prompts.hpp"

namespace clocksmith {

std::string usual_prompt(bool training, bool am_pm) {
  std::string prompt =
      "What time does the most prominent analog clock show? The short, thick hand gives the hour and the "
      "long, "
      "thin hand gives the minute. Ignore any second hand. If the hour hand is between two marks, take the "
      "earlier hour, and round to the nearest minute. Answer only with HH:MM, in 12-hour form.";
  if (am_pm) prompt += " Add AM or PM if the scene shows which it is.";
  return training ? prompt + " If there is no analog clock, answer NO CLOCK." : prompt;
}

}  // namespace clocksmith
