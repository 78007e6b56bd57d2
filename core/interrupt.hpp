#pragma once

namespace clocksmith {

/// While one of these lives, SIGINT and SIGTERM only set a flag, so that the job can save its state.
class InterruptScope {
 public:
  InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

  static bool requested();
};

}  // namespace clocksmith
