#pragma once

#include <map>
#include <string>

#include "k8sclient/api/api.h"
#include "k8sclient/api/fair_queue.h"
#include "k8sclient/api/timer_group.h"

namespace rollscale::k8s {

// Bounds how many requests are in flight in each lane and for each namespace, holds the background lane while
// the urgent one is busy, and repeats a request when the server's Retry-After says. An urgent request's
// timeout includes its wait, because it goes out of date. Any other's begins when it is sent.
class Dispatcher final : public Api {
 public:
  Dispatcher(Api& server, Clock& clock) : server_(server), clock_(clock), retries_(clock) {}

  void send(Request request, OnResponse done) override;
  Handle stream(Request request, OnData data, OnResponse done) override;
  [[nodiscard]] std::size_t waiting() const;

 private:
  struct Job {
    Request request;
    OnResponse done;
    Duration deadline;
    int attempts = 0;
  };

  [[nodiscard]] bool isHeldBack(const std::string& lane) const;
  void pump(const std::string& lane);
  void attempt(Ticket ticket, Job job);
  void finish(Ticket ticket, Job job, Response response);

  Api& server_;
  Clock& clock_;
  std::map<std::string, FairQueue<Job>, std::less<>> lanes_;
  TimerGroup retries_;
  Handle recheck_;
  Duration backgroundStartedAt_{};
};

}  // namespace rollscale::k8s
