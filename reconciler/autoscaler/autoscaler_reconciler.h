#pragma once

#include <functional>
#include <map>

#include "k8sclient/events.h"
#include "k8sclient/work_queue.h"
#include "reconciler/autoscaler/pacer.h"
#include "reconciler/autoscaler/status.h"
#include "reconciler/options.h"
#include "strategies/autoscaling/resets.h"

namespace rollscale {

// Runs every Autoscaler in the home cluster.
class AutoscalerReconciler {
 public:
  // The counts of the last decision, for metrics.
  struct Standing {
    Count current = 0;
    Count desired = 0;
    std::optional<Count> otherAnswer;
    k8s::Symbol heldBy;  // the reason of the condition that keeps the count from following the metrics
  };
  using OnReport = std::function<void(const Assessment&, const Report&)>;

  AutoscalerReconciler(Fleet& fleet, k8s::EventRecorder& events, const Options& options);

  void reconcileAll();
  // Hears of every decision, just before it is carried out.
  void onReport(OnReport listener) { onReport_ = std::move(listener); }
  void forEachStanding(const std::function<void(const k8s::Key&, const Standing&)>& visit) const;
  [[nodiscard]] std::size_t queueDepth() const { return queue_.depth(); }

 private:
  class Pass;
  struct State {
    std::string uid;
    std::int64_t generation = 0;
    pools::Memory memory;
    autoscaling::ResetGuard resets;
    k8s::Symbol resetBy;
    std::optional<Standing> standing;
    std::optional<Duration> loadingSince;
    Duration statusWrittenAt{};
    Duration statusCheckedAt{};
    k8s::Version statusVersion = 0;
    std::size_t lastGist = 0;
    std::size_t lastNotice = 0;       // a hash, so that a state that lasts is reported once
    k8s::Version writtenVersion = 0;  // the target is at least this new
    k8s::Handle wait;
    bool known = false;
    bool due = true;
    bool statusInFlight = false;
  };

  void onAutoscaler(const AutoscalerRecord* before, const AutoscalerRecord* after);
  void runSoon(const k8s::Key& key);
  void begin(const k8s::Key& key, k8s::WorkQueue::Finish finish);

  Fleet& fleet_;
  Cluster& cluster_;
  k8s::EventRecorder& events_;
  const Options& options_;
  PodClaims claims_;
  std::map<k8s::Key, State> states_;
  OnReport onReport_;
  k8s::WorkQueue queue_;
  Pacer pacer_;
};

}  // namespace rollscale
