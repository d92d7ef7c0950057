#pragma once

#include <functional>
#include <optional>

#include "reconciler/metrics/resource_metrics.h"

namespace rollscale {

// Says when to run all Autoscalers: once a sync period, and as soon as new samples are served.
// metrics-server publishes a whole scrape at once, so asking after one pod shows when there is news of all.
class Pacer {
 public:
  Pacer(Cluster& cluster, const ResourceMetrics& metrics, bool followsScrapes, std::function<void()> tick);

 private:
  void tickAfter(Duration delay);
  void probeAfter(Duration delay);
  void probe();
  void onSample(std::optional<Time> at);

  Cluster& cluster_;
  const ResourceMetrics& metrics_;
  std::function<void()> tick_;
  k8s::Handle tickTimer_;
  k8s::Handle probeTimer_;
  std::optional<k8s::Key> pod_;
  std::optional<Time> sampledAt_;
  Duration eagerUntil_{};
  int unchanged_ = 0;
};

}  // namespace rollscale
