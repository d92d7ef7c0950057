#include "k8sclient/transport/event_loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/steady_timer.hpp>

#include "k8sclient/transport/asio_context.h"

namespace rollscale::k8s {
namespace {

// A timer that has already expired cannot be cancelled in Asio, so the handle owns the action.
class AsioTimer final : public Cancellable {
 public:
  AsioTimer(boost::asio::io_context& io, Duration delay, std::function<void()> action)
      : timer_(io, std::clamp<Duration>(delay, {}, std::chrono::days(365))),
        action_(std::make_shared<std::function<void()>>(std::move(action))) {
    timer_.async_wait([wanted = std::weak_ptr(action_)](boost::system::error_code) {
      if (const auto stillWanted = wanted.lock()) (*stillWanted)();
    });
  }

 private:
  boost::asio::steady_timer timer_;
  std::shared_ptr<std::function<void()>> action_;
};

}  // namespace

EventLoop::EventLoop() : context_(std::make_unique<Context>()) {}
EventLoop::~EventLoop() = default;

Time EventLoop::now() const {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

Duration EventLoop::uptime() const {
  return std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch());
}

Handle EventLoop::after(Duration delay, std::function<void()> action) {
  return std::make_unique<AsioTimer>(context_->io, delay, std::move(action));
}

double EventLoop::random() {
  return std::uniform_real_distribution()(context_->random);
}

void EventLoop::onTermination(std::function<void()> action) {
  context_->signals.emplace(context_->io, SIGINT, SIGTERM)
      .async_wait([action = std::move(action)](boost::system::error_code error, int) {
        if (!error) action();
      });
}

void EventLoop::runUntil(const std::function<bool()>& finished) {
  context_->io.restart();
  const auto keepWaiting = boost::asio::make_work_guard(context_->io);
  while (!finished()) context_->io.run_one();
}

}  // namespace rollscale::k8s
