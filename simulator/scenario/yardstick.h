#pragma once

#include <map>
#include <optional>
#include <vector>

#include "simulator/scenario/load_model.h"
#include "strategies/autoscaling/proposal.h"

namespace rollscale::sim {

// One measure of load for all the policies of a scenario, whatever their order. It is applied to what pods
// really use, never to samples. Where several policies have a target for a metric, the highest counts.
class Yardstick {
 public:
  explicit Yardstick(const Scenario& scenario);

  // A group's highest usage as a multiple of its target, if it has ready pods.
  [[nodiscard]] std::optional<double> ratioOf(const Group& group) const;
  [[nodiscard]] bool isOverloaded(const Group& group) const;
  [[nodiscard]] autoscaling::Tolerance bandOf(const Placement& workload) const {
    return targetsOf(workload).band;
  }

 private:
  struct Targets {
    std::vector<autoscaling::Policy> policies;
    autoscaling::Tolerance band{.low = 1, .high = 1};
  };
  [[nodiscard]] const Targets& targetsOf(const Placement& workload) const {
    return byWorkload_.at({workload.clusterName, workload.key.name});
  }

  // By cluster and name. They differ only by thresholds.
  std::map<std::pair<std::string, std::string>, Targets> byWorkload_;
  std::optional<double> overloadAt_;
};

}  // namespace rollscale::sim
