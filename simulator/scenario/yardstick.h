#pragma once

#include <map>
#include <optional>
#include <vector>

#include "simulator/scenario/scenario.h"
#include "strategies/autoscaling/proposal.h"

namespace rollscale::sim {

// What a pod uses, or may use, in thousandths: of a core, of a byte and of a request a second.
struct PodUse {
  double cpu = 0;
  double memory = 0;
  double requests = 0;

  // The one that a metric measures.
  [[nodiscard]] static double PodUse::* of(const autoscaling::Metric& metric);
};

// What a pod may use of a metric. It is 0 where the target says nothing about a pod.
double allowanceOf(const autoscaling::Requests& requests, const autoscaling::Metric& metric,
                   const autoscaling::Policy& policy);

// The yardstick, marked out for pods with the same requests.
struct Gauge {
  PodUse allowed;
  double highestRatio = 0;
  std::optional<double> highestCpu;  // by overloadAt, which then takes the place of the ratio

  // The highest usage as a multiple of its target.
  [[nodiscard]] std::optional<double> ratioOf(const PodUse& used) const;
  [[nodiscard]] bool isOverloaded(const PodUse& used) const;
};

// One measure of load for all the policies of a scenario, whatever their order. It is applied to what pods
// really use, never to samples. Where several policies have a target for a metric, the highest counts.
class Yardstick {
 public:
  using Workload = std::pair<std::string, std::string>;  // its cluster and name

  explicit Yardstick(const Scenario& scenario);

  // Throws InputError.
  [[nodiscard]] Gauge gaugeFor(const Workload& workload, const autoscaling::Requests& requests) const;
  [[nodiscard]] autoscaling::Tolerance bandOf(const Workload& workload) const {
    return byWorkload_.at(workload).band;
  }

 private:
  struct Targets {
    std::vector<autoscaling::Policy> policies;
    autoscaling::Tolerance band{.low = 1, .high = 1};
  };

  std::map<Workload, Targets> byWorkload_;  // they differ only by thresholds
  std::optional<double> overloadAt_;
};

}  // namespace rollscale::sim
