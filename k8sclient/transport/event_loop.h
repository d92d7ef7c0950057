#pragma once

#include <functional>
#include <memory>

#include "k8sclient/api/clock.h"

namespace rollscale::k8s {

// The one I/O thread, and the real clock.
class EventLoop final : public Clock {
 public:
  struct Context;  // in asio_context.h, so that most files need not compile Asio

  EventLoop();
  ~EventLoop() override;

  [[nodiscard]] Time now() const override;
  [[nodiscard]] Duration uptime() const override;
  Handle after(Duration delay, std::function<void()> action) override;
  double random() override;

  // Runs `action` on the first SIGINT or SIGTERM.
  void onTermination(std::function<void()> action);
  void runUntil(const std::function<bool()>& finished);
  Context& context() { return *context_; }

 private:
  std::unique_ptr<Context> context_;
};

}  // namespace rollscale::k8s
