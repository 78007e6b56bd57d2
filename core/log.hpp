#pragma once

#include <string_view>

namespace clocksmith {

// Each writes one line to standard error, from any thread.
void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

}  // namespace clocksmith
