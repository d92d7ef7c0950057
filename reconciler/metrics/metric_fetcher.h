#pragma once

#include <map>

#include "reconciler/cluster.h"
#include "reconciler/metrics/metric_source.h"

namespace rollscale {

// Sends metrics queries. All who ask one question while it is on its way share the answer.
class MetricFetcher {
 public:
  explicit MetricFetcher(k8s::Clock& clock) : clock_(clock) {}

  // From Kubernetes' metrics APIs.
  void fetch(Cluster& cluster, const std::string& path, autoscaling::Source source, std::string lane,
             OnAnswer done);
  void fetch(const std::string& question, k8s::Api& api, k8s::Request request,
             std::function<MetricAnswer(const k8s::Response&)> decode, OnAnswer done);

 private:
  struct Waiting {
    std::vector<OnAnswer> askers;
    k8s::Handle patience;
  };

  k8s::Clock& clock_;
  std::map<std::string, Waiting> inFlight_;
};

}  // namespace rollscale
