#pragma once

#include <map>
#include <memory>

#include "reconciler/rollout/rollout_pass.h"

namespace rollscale {

// Sizes the ReplicaSets of every Rollout in a cluster, and in standalone mode runs their releases.
class RolloutReconciler {
 public:
  RolloutReconciler(Cluster& cluster, Executor& executor, const Options& options);

  void reconcileAll();
  [[nodiscard]] std::size_t queueDepth() const { return queue_.depth(); }

 private:
  void onRollout(const RolloutRecord* before, const RolloutRecord* after);
  void onReplicaSet(const ReplicaSetRecord& set);
  void onStatusReply(const k8s::Key& key, const k8s::Response& reply);
  void begin(const k8s::Key& key, k8s::WorkQueue::Finish finish);

  Cluster& cluster_;
  Executor& executor_;
  const Options& options_;
  RolloutContext context_;
  Index<WorkloadName, RolloutRecord> rolloutsByDependency_;
  std::map<k8s::Key, RolloutState> states_;
  k8s::TimerGroup statusRetries_;
  k8s::WorkQueue queue_;
};

}  // namespace rollscale
