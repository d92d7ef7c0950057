#include "simulator/server/virtual_clock.h"

#include <algorithm>

namespace rollscale::sim {

k8s::Handle VirtualClock::after(Duration delay, std::function<void()> action) {
  class Timer final : public k8s::Cancellable {
   public:
    Timer(std::weak_ptr<Timers> timers, Slot slot) : timers_(std::move(timers)), slot_(std::move(slot)) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() override {
      // Extracting first lets the action's captures cancel other timers as they go.
      if (const auto timers = timers_.lock()) timers->extract(slot_);
    }

   private:
    std::weak_ptr<Timers> timers_;
    Slot slot_;
  };
  const Slot slot(now_ + std::max(delay, Duration::zero()), ++serial_);
  timers_->emplace(slot, std::move(action));
  return std::make_unique<Timer>(timers_, slot);
}

double VirtualClock::random() {
  return static_cast<double>(random_() - 1) / std::minstd_rand::modulus;
}

void VirtualClock::runNext() {
  const auto due = timers_->extract(timers_->begin());
  now_ = due.key().first;
  due.mapped()();
}

void VirtualClock::advance(Duration duration) {
  const Time end = now_ + duration;
  while (!timers_->empty() && timers_->begin()->first.first <= end) runNext();
  now_ = end;
}

void VirtualClock::runUntil(const std::function<bool()>& finished) {
  while (!finished() && !timers_->empty()) runNext();
}

}  // namespace rollscale::sim
