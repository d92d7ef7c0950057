#pragma once

#include <iostream>
#include <unistd.h>

#include <fmt/core.h>

#include "strategies/units.h"

namespace rollscale::cli {

// Quiet for the first second. On a terminal it rewrites one line; elsewhere it writes one every ten seconds.
class ProgressLine {
 public:
  void show(const std::string& label, double fraction) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_) return;
    next_ = now + (terminal_ ? Duration(200) : Duration(10000));
    shown_ = true;
    std::cerr << fmt::format("{}{}: {:.0f}%{}", terminal_ ? "\r\033[K" : "", label, fraction * 100,
                             terminal_ ? "" : "\n");
  }

  void clear() const {
    if (shown_ && terminal_) std::cerr << "\r\033[K";
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) == 1;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
};

}  // namespace rollscale::cli
