#pragma once

#include <map>

#include "reconciler/cluster.h"
#include "reconciler/metrics/metric_source.h"

namespace rollscale {

// Reads Kubernetes' metrics APIs. All who ask for one path while it is on its way share the answer.
class MetricFetcher {
 public:
  explicit MetricFetcher(Cluster& cluster) : cluster_(cluster) {}

  void fetch(const std::string& path, autoscaling::Source source, std::string lane, OnAnswer done);

 private:
  struct Waiting {
    std::vector<OnAnswer> askers;
    k8s::Handle patience;
  };

  Cluster& cluster_;
  std::map<std::string, Waiting> inFlight_;
};

}  // namespace rollscale
