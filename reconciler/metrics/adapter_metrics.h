#pragma once

#include <optional>

#include "reconciler/metrics/batching.h"
#include "reconciler/metrics/metric_fetcher.h"

// The two APIs that metrics adapters serve. Each metric has a lane of its own, so a slow one delays no other.
namespace rollscale {

// Pods and Object metrics. Those of pods in one namespace are asked for together.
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
  void fetch(const autoscaling::Metric& metric, const PodQuery& pods, OnAnswer done);
  [[nodiscard]] bool answers(const MetricAnswer& batch, const PodQuery& pods) const;

  Cluster& cluster_;
  MetricFetcher fetcher_;
  // By a Pods metric's name and selector.
  std::map<std::pair<std::string, std::string>, QueryBatcher> batchers_;
  // By namespace and name, where a batch has failed.
  std::map<std::pair<std::string, std::string>, Time> unbatchedUntil_;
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
