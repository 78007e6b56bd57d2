#include "core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

namespace clocksmith {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("clocksmith", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    // On a terminal, first erase the progress bar that may occupy the line.
    made.set_pattern(isatty(STDERR_FILENO) != 0 ? "\r\033[K%v" : "%v");
    return made;
  }();
  return instance;
}

}  // namespace

void log_info(std::string_view message) {
  logger().info("{}", message);
}
void log_warning(std::string_view message) {
  logger().warn("warning: {}", message);
}
void log_error(std::string_view message) {
  logger().error("error: {}", message);
}

}  // namespace clocksmith
