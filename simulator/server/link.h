#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "simulator/server/api_server.h"
#include "simulator/server/virtual_clock.h"

namespace rollscale::sim {

struct Faults {
  Duration latency{1};   // each way
  Duration watchLag{0};  // each watch is late by its own random part of this
  double conflictRate = 0;
  double lostReplyRate = 0;  // the write is applied, but no answer comes
  bool unreachable = false;
};

// One client's connection to an ApiServer. Nothing is delivered once it is destroyed.
class Link final : public k8s::Api {
 public:
  Link(ApiServer& server, k8s::Clock& clock, std::string manager)
      : server_(server), clock_(clock), manager_(std::move(manager)), timers_(clock) {}

  void send(k8s::Request request, k8s::OnResponse done) override;
  k8s::Handle stream(k8s::Request request, k8s::OnData data, k8s::OnResponse done) override;
  // Ends every watch, losing what it had not yet delivered.
  void cutWatches();

  Faults faults;
  bool endsWatches = true;  // at the timeout that they ask for
  // Hears of each request as it reaches the server.
  std::function<void(const k8s::Request&)> onArrival;
  // Stand in for webhooks and adapters: how much longer a request takes, and a reply in place of the
  // server's.
  std::function<Duration(const k8s::Request&)> delayOf;
  std::function<std::optional<k8s::Response>(const k8s::Request&)> intercept;

 private:
  class Watch;
  k8s::Response serve(const k8s::Request& request);

  ApiServer& server_;
  k8s::Clock& clock_;
  std::string manager_;
  std::vector<std::weak_ptr<Watch>> watches_;
  k8s::TimerGroup timers_;
};

}  // namespace rollscale::sim
