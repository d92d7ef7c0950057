#pragma once

#include <optional>

#include "reconciler/metrics/batching.h"
#include "reconciler/metrics/usage_api.h"

namespace rollscale {

// CPU and memory, from metrics-server. Queries that are made together go as a few batches.
class ResourceMetrics final : public MetricSource {
 public:
  ResourceMetrics(Cluster& cluster, std::unique_ptr<UsageApi> api);

  [[nodiscard]] autoscaling::SourceTraits traitsOf(const autoscaling::Metric& metric) const override;
  void ask(const autoscaling::Metric& metric, const PodQuery& pods, OnAnswer done) override;
  // A pod that had a sample last time.
  [[nodiscard]] const std::optional<k8s::Key>& sampledPod() const { return sampledPod_; }
  [[nodiscard]] UsageApi& api() const { return *api_; }

 private:
  void fetch(const PodQuery& pods, OnAnswer done);
  void noteSampledPod(const MetricAnswer& answer);

  std::unique_ptr<UsageApi> api_;
  QueryBatcher batcher_;
  std::optional<k8s::Key> sampledPod_;
};

}  // namespace rollscale
