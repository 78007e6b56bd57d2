#include "core/interrupt.hpp"

#include <array>
#include <atomic>
#include <csignal>

namespace clocksmith {
namespace {

constexpr std::array<int, 2> signals{SIGINT, SIGTERM};
std::array<struct sigaction, 2> previous;
std::atomic<bool> flag;

}  // namespace

InterruptScope::InterruptScope() {
  flag = false;
  struct sigaction action{};
  action.sa_handler = [](int) { flag = true; };
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &action, &previous[i]);
}

InterruptScope::~InterruptScope() {
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &previous[i], nullptr);
}

bool InterruptScope::requested() {
  return flag;
}

}  // namespace clocksmith
