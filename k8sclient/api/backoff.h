#pragma once

#include <algorithm>

#include "k8sclient/api/clock.h"

namespace rollscale::k8s {

// A delay of between `delay` and twice that, so that clients that failed together do not retry together.
inline Duration jittered(Duration delay, Clock& clock) {
  return delay + std::chrono::duration_cast<Duration>(delay * clock.random());
}

class Backoff {
 public:
  Backoff(Duration first, Duration ceiling) : first_(first), ceiling_(ceiling) {}

  Duration next(Clock& clock) {
    current_ = std::clamp(current_ * 2, first_, ceiling_);
    return jittered(current_, clock);
  }
  void reset() { current_ = {}; }

 private:
  Duration first_;
  Duration ceiling_;
  Duration current_{};
};

}  // namespace rollscale::k8s
