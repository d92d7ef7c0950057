#pragma once

#include <optional>

#include "reconciler/metrics/metric_fetcher.h"

namespace rollscale {

// CPU and memory, from metrics-server. Queries that are made together go as a few batches.
class ResourceMetrics final : public MetricSource {
 public:
  explicit ResourceMetrics(Cluster& cluster) : cluster_(cluster), fetcher_(cluster.clock) {}

  [[nodiscard]] autoscaling::SourceTraits traitsOf(const autoscaling::Metric& metric) const override;
  void ask(const autoscaling::Metric& metric, const PodQuery& pods, OnAnswer done) override;
  // A pod that had a sample last time.
  [[nodiscard]] const std::optional<k8s::Key>& sampledPod() const { return sampledPod_; }

 private:
  void flush();
  void fetch(const PodQuery& pods, OnAnswer done);
  void noteSampledPod(const MetricAnswer& answer);

  Cluster& cluster_;
  MetricFetcher fetcher_;
  std::vector<PodQuery> queries_;
  std::vector<OnAnswer> askers_;
  k8s::Handle flush_;
  std::optional<k8s::Key> sampledPod_;
};

}  // namespace rollscale
