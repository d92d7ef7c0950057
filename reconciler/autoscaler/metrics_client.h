#pragma once

#include <functional>
#include <map>
#include <optional>

#include "reconciler/autoscaler/batching.h"
#include "reconciler/autoscaler/metric_answer.h"
#include "reconciler/cluster.h"

namespace rollscale {

// Asks one cluster's metrics APIs. Questions asked together are batched or shared, and each metric has a lane
// of its own, so a slow one delays no other.
class MetricsClient {
 public:
  using OnAnswer = std::function<void(const AnswerPointer&)>;

  explicit MetricsClient(Cluster& cluster) : cluster_(cluster) {}

  // Whether discovery has said where to ask. Cluster::Listener::onLearned announces when it has.
  bool knowsWhereToAsk(const autoscaling::Metric& metric);
  // `done` may run before this returns.
  void ask(const autoscaling::Metric& metric, const std::string& space, const k8s::Selector& pods,
           OnAnswer done);
  // A pod that had a resource sample last time.
  [[nodiscard]] const std::optional<k8s::Key>& sampledPod() const { return sampledPod_; }

 private:
  struct Location {
    std::string path;
    std::string problem;
  };

  std::optional<Location> locateCustom(const autoscaling::Metric& metric, const std::string& space,
                                       const k8s::Selector& pods);
  void flush();
  void fetch(const std::string& path, autoscaling::Source source, std::string lane, OnAnswer done);

  Cluster& cluster_;
  std::vector<PodQuery> gathered_;
  std::vector<OnAnswer> gatheredCallbacks_;
  k8s::Handle flush_;
  std::map<std::string, std::vector<OnAnswer>> inFlight_;
  std::optional<k8s::Key> sampledPod_;
};

}  // namespace rollscale
