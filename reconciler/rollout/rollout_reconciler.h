#pragma once

#include <map>
#include <memory>

#include "k8sclient/events.h"
#include "k8sclient/work_queue.h"
#include "reconciler/rollout/rollout_writes.h"
#include "reconciler/rollout/write_ledger.h"

namespace rollscale {

// Sizes the ReplicaSets of every Rollout in a cluster, and in standalone mode runs their releases.
class RolloutReconciler {
 public:
  RolloutReconciler(Cluster& cluster, k8s::EventRecorder& events, const Options& options);

  void reconcileAll();
  [[nodiscard]] std::size_t queueDepth() const { return queue_.depth(); }

 private:
  class Pass;
  struct Memory {
    WriteLedger ledger;
    std::string lastNotice;  // so that a state that lasts is reported once
    std::optional<Duration> scaledAt;
    k8s::Handle statusRetry;
    bool cacheInDoubt = false;  // a write may have landed that it does not show
    bool statusInFlight = false;
    bool yielded = false;
  };

  void onRollout(const RolloutRecord* before, const RolloutRecord* after);
  void onReplicaSet(const ReplicaSetRecord& set);
  void begin(const k8s::Key& key, k8s::WorkQueue::Finish finish);

  Cluster& cluster_;
  k8s::EventRecorder& events_;
  const Options& options_;
  Index<WorkloadName, RolloutRecord> rolloutsByDependency_;
  std::map<k8s::Key, Memory> memories_;
  k8s::WorkQueue queue_;
};

}  // namespace rollscale
