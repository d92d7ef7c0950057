#pragma once

#include <deque>
#include <map>
#include <string>

#include "k8sclient/api.h"

namespace rollscale::k8s {

// Bounds how many requests are in flight in each lane, holds the background lane while the urgent one is
// busy, and pauses a lane for as long as the server's Retry-After asks. A request's timeout includes its
// wait, but one that is sent at the last moment still gets time for an answer.
class Dispatcher final : public Api {
 public:
  Dispatcher(Api& server, Clock& clock) : server_(server), clock_(clock) {}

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
  struct Lane {
    std::deque<Job> waiting;
    std::size_t inFlight = 0;
    Handle pause;
  };

  [[nodiscard]] bool mayStart(const std::string& name, const Lane& lane) const;
  void pump(const std::string& name);
  void start(Job job);
  void finish(Job job, Response response);

  Api& server_;
  Clock& clock_;
  std::map<std::string, Lane, std::less<>> lanes_;
};

}  // namespace rollscale::k8s
