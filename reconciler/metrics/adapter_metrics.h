#pragma once

#include <optional>

#include "reconciler/metrics/metric_fetcher.h"

// The two APIs that metrics adapters serve. Each metric has a lane of its own, so a slow one delays no other.
namespace rollscale {

// Pods and Object metrics.
class CustomMetrics final : public MetricSource {
 public:
  explicit CustomMetrics(Cluster& cluster) : cluster_(cluster), fetcher_(cluster.clock) {}

  [[nodiscard]] autoscaling::SourceTraits traitsOf(const autoscaling::Metric& metric) const override;
  bool knowsWhereToAsk(const autoscaling::Metric& metric) override { return locate(metric, {}).has_value(); }
  void ask(const autoscaling::Metric& metric, const PodQuery& pods, OnAnswer done) override;

 private:
  struct Location {
    std::string path;
    std::string problem;
  };
  std::optional<Location> locate(const autoscaling::Metric& metric, const PodQuery& pods);

  Cluster& cluster_;
  MetricFetcher fetcher_;
};

class ExternalMetrics final : public MetricSource {
 public:
  explicit ExternalMetrics(Cluster& cluster) : cluster_(cluster), fetcher_(cluster.clock) {}

  [[nodiscard]] autoscaling::SourceTraits traitsOf(const autoscaling::Metric& metric) const override;
  void ask(const autoscaling::Metric& metric, const PodQuery& pods, OnAnswer done) override;

 private:
  Cluster& cluster_;
  MetricFetcher fetcher_;
};

}  // namespace rollscale
