#pragma once

#include <map>
#include <set>

#include "simulator/harness/invariants.h"
#include "simulator/world/simulated_cluster.h"

namespace rollscale::harness {

// Checks each of the operator's writes to one Rollout and what belongs to it.
//
// Kubernetes has no transactions, so the world may change between a read and the write that rests on it.
// A write is therefore judged by what its pass read from the server, if it has just read it, and else by the
// truth. That excuses a race of milliseconds, but never a stale cache.
class Referee {
 public:
  Referee(sim::SimulatedCluster& cluster, k8s::Clock& clock, k8s::Key rollout, bool sidecar);

  // Call it as each of the operator's requests reaches the server.
  void onRequest(const k8s::Request& request);
  void onRestart();
  void report(const Violation& violation);

  [[nodiscard]] const Violation& violation() const { return violation_; }
  [[nodiscard]] std::size_t writes() const { return writes_; }
  [[nodiscard]] const std::string& history() const { return history_; }

 private:
  void onChange(const sim::Change& change);
  // What a write may rest on. It must be right by one of them.
  [[nodiscard]] std::vector<RolloutView> bases() const;
  void judge(const std::function<Violation(const RolloutView&)>& check);
  void judgeResize(const sim::Change& change, Count size);
  void judgeScale(const sim::Change& change, Count from, Count to);

  sim::SimulatedCluster& cluster_;
  k8s::Clock& clock_;
  k8s::Key rollout_;
  bool sidecar_;
  std::optional<RolloutView> before_;
  std::vector<RolloutView> rolloutReads_;  // several, because the autoscaler reads it too
  std::optional<RolloutView> setsRead_;
  std::map<std::string, std::vector<std::pair<Time, std::int64_t>>>
      resizes_;       // when, and at which generation
  Time disturbedAt_;  // when someone else last resized a ReplicaSet or changed a Service
  std::optional<Time> lastScale_;
  std::optional<Time> metricsFailedAt_;
  std::size_t writes_ = 0;
  Violation violation_;
  std::string history_;
  k8s::Handle changes_;
};

}  // namespace rollscale::harness
