#include "core/progress.hpp"

#include <iostream>

#include <indicators/progress_bar.hpp>
#include <unistd.h>

#include "core/log.hpp"
#include "core/text.hpp"

namespace clocksmith {

Progress::Progress(std::string task, std::int64_t total) : task_(std::move(task)), total_(total) {
  if (isatty(STDERR_FILENO) == 0) return;
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(option::BarWidth{12}, option::PrefixText{task_ + " "},
                                                   option::Stream{std::cerr});
}

Progress::~Progress() {
  if (bar_ && shown_at_ > 0) std::cerr << "\r\033[K" << std::flush;
}

void Progress::advance(std::int64_t count) {
  const std::scoped_lock lock(mutex_);
  done_ += count;
  const double now = watch_.seconds();
  if (now - shown_at_ < (bar_ ? 0.25 : 10.0) || done_ <= 0 || done_ >= total_) return;
  shown_at_ = now;
  const double rate = static_cast<double>(done_) / now;
  const auto percent = static_cast<std::size_t>(100 * done_ / total_);
  const std::string figures =
      strf("{}%, {:.{}f}/s, ETA {}{}{}", percent, rate, rate < 10 ? 2 : 0,
           duration_text(static_cast<double>(total_ - done_) / rate), note_.empty() ? "" : ", ", note_);
  if (bar_) {
    bar_->set_option(indicators::option::PostfixText{figures});
    bar_->set_progress(percent);
  } else {
    log_info(strf("{}: {}", task_, figures));
  }
}

void Progress::set_note(std::string note) {
  const std::scoped_lock lock(mutex_);
  note_ = std::move(note);
}

}  // namespace clocksmith
