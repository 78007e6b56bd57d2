#pragma once

#include <string>

namespace clocksmith {

/// What a language model is asked. It follows the rules of the paper's prompt. Only the one for training
/// allows NO CLOCK.
std::string usual_prompt(bool training, bool am_pm);

}  // namespace clocksmith
