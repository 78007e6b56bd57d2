#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

namespace indicators {
class ProgressBar;
}

namespace clocksmith {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Shows how far a job is, with its rate and the time left: as a bar on a terminal, and otherwise as a line
/// every ten seconds. Short jobs show nothing. Safe to call from several threads.
class Progress {
 public:
  Progress(std::string task, std::int64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(std::int64_t count);

  /// Text to show after the figures, such as the current loss.
  void set_note(std::string note);

 private:
  std::mutex mutex_;
  std::string task_;
  std::string note_;
  std::int64_t total_;
  std::int64_t done_ = 0;
  Stopwatch watch_;
  double shown_at_ = 0;
  std::unique_ptr<indicators::ProgressBar> bar_;
};

}  // namespace clocksmith
