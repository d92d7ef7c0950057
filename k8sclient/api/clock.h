#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace rollscale::k8s {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

// Work in progress, which is cancelled when its handle is destroyed. That may happen inside its callback.
class Cancellable {
 public:
  virtual ~Cancellable() = default;
};
using Handle = std::unique_ptr<Cancellable>;

class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual Time now() const = 0;
  // Unlike now(), this never jumps.
  [[nodiscard]] virtual Duration uptime() const = 0;
  [[nodiscard]] virtual Handle after(Duration delay, std::function<void()> action) = 0;
  // A number in [0, 1), for jitter. It comes from the clock so that a simulated run can be replayed.
  virtual double random() = 0;
};

}  // namespace rollscale::k8s
