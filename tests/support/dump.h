#pragma once

#include <string>

#include "strategies/units.h"

namespace rollscale::testing {

// What `kubectl get` would print of one autoscaled workload named web, at 12:00 on 1 January 2030. Pods
// request 100m and 100Mi. Strings are YAML.
class Dump {
 public:
  struct Pods {
    Count count = 1;
    std::string cpu;  // their usage; empty for no sample
    std::string status =
        "phase: Running, startTime: '2030-01-01T09:00:00Z', conditions: [{type: Ready, status: 'True'}]";
    std::string request = "100m";
    std::string metadata;
  };

  Dump& add(const std::string& object);
  // Nothing delays a shrink. Without `metrics` in `more`, the target is 60% of the CPU.
  Dump& autoscaler(const std::string& targetKind, const std::string& more = "");
  Dump& deployment(Count replicas, const std::string& name = "web");
  // Its stable revision is old, and its canary new.
  Dump& canary(Count replicas, const std::string& strategy, const std::string& status);
  // `owner` is Rollout or Deployment.
  Dump& replicaSet(const std::string& ownerKind, const std::string& owner, const std::string& hash,
                   Count size);
  // They belong to the last ReplicaSet.
  Dump& pods(const Pods& pods);
  Dump& externalMetric(const std::string& value, const std::string& time);

  // What `explain` makes of it: its text, or the value at a JSON pointer.
  [[nodiscard]] std::string explain() const;
  [[nodiscard]] std::string explain(const std::string& pointer) const;
  [[nodiscard]] Count desired() const { return std::stol(explain("/autoscalers/0/desiredReplicas")); }

 private:
  std::string text_;
  std::string set_;
  std::string labels_ = "app: web";
  int serial_ = 0;
};

}  // namespace rollscale::testing
