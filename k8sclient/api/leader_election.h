#pragma once

#include <functional>
#include <string>

#include "k8sclient/api/api.h"
#include "k8sclient/objects/object.h"

namespace rollscale::k8s {

// Competes for a Lease. `identity` must be unique to this process.
class LeaderElection {
 public:
  LeaderElection(Api& api, Clock& clock, Key lease, std::string identity, std::function<void()> onElected);

  // Read from the clock, so a process that was frozen past its renewal knows it as soon as it wakes.
  [[nodiscard]] bool leading() const { return clock_.uptime() < leadsUntil_; }
  // Stops leading at once, and frees the Lease so that a standby need not wait for it to expire.
  void resign(std::function<void()> done);

 private:
  struct Record {
    std::string version;
    std::string holder;
    std::string acquired;
    Duration length{};
    std::int64_t transitions = 0;
  };

  void attempt();
  void onRead(const Response& response);
  void claim();
  bool learn(const Response& response);
  void send(Method method, std::string body, OnResponse done);
  [[nodiscard]] std::string encode(const Record& record) const;
  void wait();

  Api& api_;
  Clock& clock_;
  Key lease_;
  std::string identity_;
  std::function<void()> onElected_;
  Record record_;
  Duration changedAt_{};
  Duration leadsUntil_ = Duration::min();
  Handle timer_;
  std::function<void()> onResigned_;
  bool busy_ = false;
  int lastFailure_ = -1;
};

}  // namespace rollscale::k8s
