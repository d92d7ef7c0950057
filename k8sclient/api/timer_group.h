#pragma once

#include <list>

#include "k8sclient/api/clock.h"

namespace rollscale::k8s {

// Timers that nobody needs to cancel one by one. Those still pending go with their owner.
class TimerGroup {
 public:
  explicit TimerGroup(Clock& clock) : clock_(clock) {}

  void after(Duration delay, std::function<void()> action) {
    const auto timer = pending_.emplace(pending_.end());
    *timer = clock_.after(delay, [this, timer, action = std::move(action)] {
      const Handle running = std::move(*timer);
      pending_.erase(timer);
      action();
    });
  }

 private:
  Clock& clock_;
  std::list<Handle> pending_;
};

}  // namespace rollscale::k8s
