#include "simulator/server/link.h"

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

namespace rollscale::sim {

class Link::Watch : public std::enable_shared_from_this<Watch> {
 public:
  Watch(Link& link, const std::string& path, k8s::OnData data, k8s::OnResponse done)
      : link_(link),
        route_(Route::parse(path)),
        selector_(k8s::Selector::parse(route_.parameter("labelSelector"))),
        data_(std::move(data)),
        done_(std::move(done)) {}

  void open() {
    if (link_.faults.unreachable) {
      cut();
      return;
    }
    deliver({});
    ObjectStore& store = link_.server_.store;
    const auto onChange = [this](const Change& change) { announce(change); };
    if (!store.replay(std::stoull(route_.parameter("resourceVersion")), onChange)) {
      deliver(R"({"type":"ERROR","object":{"code":410,"message":"too old resource version"}})"
              "\n");
      return;
    }
    changes_ = store.observe(onChange);
    if (!link_.endsWatches) return;
    expiry_ = link_.clock_.after(
        std::chrono::seconds(std::stoi(route_.parameter("timeoutSeconds"))), [this, &store] {
          changes_.reset();
          deliver(fmt::format(R"({{"type":"BOOKMARK","object":{{"metadata":{{"resourceVersion":"{}"}}}}}})"
                              "\n",
                              store.version()));
          later([](Watch& watch) { watch.done_({.status = 200}); });
        });
  }

  void cut() {
    changes_.reset();
    expiry_.reset();
    ++era_;
    later([](Watch& watch) { watch.done_({.body = "connection reset"}); });
  }

 private:
  void announce(const Change& change) {
    const bool was = change.before && isSelected(*change.before, route_, selector_);
    if (change.after && isSelected(*change.after, route_, selector_)) {
      deliver((was ? R"({"type":"MODIFIED","object":)" : R"({"type":"ADDED","object":)") +
              change.after->text() + "}\n");
    } else if (was) {
      boost::json::value last = change.before->value;
      last.at("metadata").at("resourceVersion") = std::to_string(change.version);
      deliver(fmt::format("{{\"type\":\"DELETED\",\"object\":{}}}\n", boost::json::serialize(last)));
    }
  }

  void deliver(std::string line) {
    later([line = std::move(line)](Watch& watch) { watch.data_(line); });
  }

  // However it lags, a watch keeps its order.
  void later(std::function<void(Watch&)> action) {
    k8s::Clock& clock = link_.clock_;
    const auto lag = std::chrono::duration_cast<Duration>(link_.faults.watchLag * clock.random());
    deliveredBy_ = std::max(deliveredBy_, clock.now() + link_.faults.latency + lag);
    link_.timers_.after(deliveredBy_ - clock.now(),
                        [weak = weak_from_this(), era = era_, action = std::move(action)] {
                          if (const auto self = weak.lock(); self && self->era_ == era) action(*self);
                        });
  }

  Link& link_;
  Route route_;
  k8s::Selector selector_;
  k8s::OnData data_;
  k8s::OnResponse done_;
  k8s::Handle changes_;
  k8s::Handle expiry_;
  Time deliveredBy_;
  int era_ = 0;
};

k8s::Response Link::serve(const k8s::Request& request) {
  if (request.timeout <= Duration::zero()) return {.body = "timed out before it could be sent"};
  if (faults.unreachable) return {.body = "connection refused"};
  const bool write = request.method != k8s::Method::Get;
  if (write && faults.conflictRate > 0 && clock_.random() < faults.conflictRate)
    return failure(409, "the object has been modified");
  if (auto reply = intercept ? intercept(request) : std::nullopt) return *reply;
  if (onArrival) onArrival(request);
  k8s::Response response = server_.handle(request, manager_);
  if (write && faults.lostReplyRate > 0 && clock_.random() < faults.lostReplyRate)
    return {.body = "connection reset"};
  return response;
}

void Link::send(k8s::Request request, k8s::OnResponse done) {
  const Duration delay = delayOf ? delayOf(request) : Duration();
  if (delay > request.timeout) {
    timers_.after(request.timeout, [done = std::move(done)] { done({.body = "no answer in time"}); });
    return;
  }
  timers_.after(
      faults.latency + delay, [this, request = std::move(request), done = std::move(done)]() mutable {
        timers_.after(faults.latency, [response = serve(request), done = std::move(done)]() mutable {
          done(std::move(response));
        });
      });
}

k8s::Handle Link::stream(k8s::Request request, k8s::OnData data, k8s::OnResponse done) {
  struct Stream final : k8s::Cancellable {
    std::shared_ptr<Watch> watch;
  };
  auto stream = std::make_unique<Stream>();
  stream->watch = std::make_shared<Watch>(*this, request.path, std::move(data), std::move(done));
  stream->watch->open();
  std::erase_if(watches_, [](const auto& watch) { return watch.expired(); });
  watches_.push_back(stream->watch);
  return stream;
}

void Link::cutWatches() {
  for (const auto& weak : watches_) {
    if (const auto watch = weak.lock()) watch->cut();
  }
}

}  // namespace rollscale::sim
