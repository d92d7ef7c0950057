#pragma once

#include <functional>
#include <map>

#include "reconciler/autoscaler/autoscaler_pass.h"
#include "reconciler/autoscaler/pacer.h"
#include "reconciler/options.h"

namespace rollscale {

// Says when each Autoscaler in the home cluster has a pass, and keeps its state in between.
class AutoscalerReconciler {
 public:
  AutoscalerReconciler(Fleet& fleet, Executor& executor, const Options& options);

  // Another leader may have acted since, so every memory is read again from its checkpoint.
  void takeOver();
  // Hears of every decision once it has been carried out.
  void onReport(std::function<void(const Report&)> listener) { context_.onReport = std::move(listener); }
  void forEachDecision(const std::function<void(const k8s::Key&, const LastDecision&)>& visit) const;
  [[nodiscard]] std::size_t queueDepth() const { return queue_.depth(); }

 private:
  struct Entry {
    std::string uid;
    std::int64_t generation = 0;
    std::optional<Duration> loadingSince;
    std::shared_ptr<AutoscalerState> state;  // a pass or a reply may outlive its place here
  };

  void onAutoscaler(const AutoscalerRecord* before, const AutoscalerRecord* after);
  void onTarget(const k8s::Key& key, bool specChanged);
  void reconcileAll();
  void runSoon(const k8s::Key& key);
  void begin(const k8s::Key& key, k8s::WorkQueue::Finish finish);
  // Null unless this process leads it, and has read its checkpoint.
  [[nodiscard]] std::shared_ptr<AutoscalerState> recalledState(const AutoscalerPointer& autoscaler) const;
  void save(const k8s::Key& key, k8s::WorkQueue::Finish finish);
  void syncForecast(const k8s::Key& key, k8s::WorkQueue::Finish finish);

  Cluster& cluster_;
  Executor& executor_;
  const Options& options_;
  AutoscalerContext context_;
  std::map<k8s::Key, Entry> entries_;
  k8s::WorkQueue queue_;
  k8s::WorkQueue checkpoints_;
  k8s::WorkQueue forecasts_;
  Pacer pacer_;
};

}  // namespace rollscale
