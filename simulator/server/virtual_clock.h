#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <random>

#include "k8sclient/api/timer_group.h"
#include "strategies/units.h"

namespace rollscale::sim {

// Time that passes only when asked to. Timers that are due together run in the order they were set.
class VirtualClock final : public k8s::Clock {
 public:
  explicit VirtualClock(Time start, std::uint32_t seed = 1) : start_(start), now_(start), random_(seed) {}

  [[nodiscard]] Time now() const override { return now_; }
  [[nodiscard]] Duration uptime() const override { return now_ - start_; }
  k8s::Handle after(Duration delay, std::function<void()> action) override;
  double random() override;

  void advance(Duration duration);
  // Runs timers until `finished` says so, or none is left.
  void runUntil(const std::function<bool()>& finished);

 private:
  using Slot = std::pair<Time, std::uint64_t>;
  using Timers = std::map<Slot, std::function<void()>>;
  void runNext();

  Time start_;
  Time now_;
  std::minstd_rand random_;
  std::uint64_t serial_ = 0;
  std::shared_ptr<Timers> timers_ = std::make_shared<Timers>();
};

}  // namespace rollscale::sim
