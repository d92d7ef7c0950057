#pragma once

#include <deque>
#include <map>
#include <string>

#include "simulator/scenario/usage_samples.h"
#include "simulator/world/simulated_cluster.h"

namespace rollscale::sim {

// One pool's workload, and the cluster that it is in.
struct Placement {
  SimulatedCluster* cluster = nullptr;
  UsageSamples* samples = nullptr;  // of that cluster
  std::string pool;
  std::string clusterName;
  std::string plural;
  k8s::Key key;
};

// Where one workload's traffic really goes. It reads the objects as a router or kube-proxy would, and owes
// nothing to what the autoscaler makes of them.
class Router {
 public:
  using Weights = std::map<std::string, double>;  // by pod template hash; empty where traffic follows pods

  Router(Placement placement, Duration delay) : placement_(std::move(placement)), delay_(delay) {}

  // Returns false if nothing in its cluster or its weights has changed.
  bool update(Time now);
  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] const Weights& weights() const { return history_.front().second; }
  // The role of each of the workload's sets of pods. Only a Rollout's have names.
  [[nodiscard]] const std::map<PodController::Name, std::string>& roles() const { return roles_; }

 private:
  [[nodiscard]] Weights readWorkload();

  Placement placement_;
  Duration delay_;
  k8s::Version seenAt_ = 0;
  std::deque<std::pair<Time, Weights>> history_;
  std::map<PodController::Name, std::string> roles_;
};

}  // namespace rollscale::sim
