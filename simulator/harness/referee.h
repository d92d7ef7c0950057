#pragma once

#include <map>
#include <set>

#include "simulator/harness/invariants.h"
#include "simulator/world/simulated_cluster.h"

namespace rollscale::harness {

// Checks each of the operator's writes to one Rollout and what belongs to it.
//
// Kubernetes has no transactions, so the world may change between a read and the write that rests on it.
// A write is therefore judged by what its own pass read from the server, and by the truth about all else.
// That excuses a race with that read, but never a stale cache.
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
  struct Reads {
    std::optional<RolloutView> rollout;
    std::optional<rollout::Snapshot> dependents;
    std::vector<rollout::Service>
        services;  // as read, then each change, which the watch may have brought in time
  };

  void onRead(const k8s::Request& request);
  void onChange(const sim::Change& change);
  // The truth, but for what the pass that is writing has read.
  [[nodiscard]] RolloutView basisOf(RolloutView truth) const;
  // Reports a violation unless one of the states of the Service that the pass can have seen makes it right.
  void judge(const RolloutView& basis, const std::function<Violation(const rollout::Snapshot&)>& check);
  void judgeResize(const RolloutView& basis, const std::string& name, Count size);
  void judgeScale(const sim::Change& change, Count from, Count to);

  sim::SimulatedCluster& cluster_;
  k8s::Clock& clock_;
  k8s::Key rollout_;
  bool sidecar_;
  std::optional<RolloutView> before_;
  std::map<std::uint64_t, Reads> reads_;  // by pass
  std::uint64_t writingPass_ = 0;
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
