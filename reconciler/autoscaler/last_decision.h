#pragma once

#include "reconciler/autoscaler/status.h"

namespace rollscale {

// The figures of an Autoscaler's last decision, for the operator's own metrics. Levels are percentages for a
// Utilization target, and otherwise cores, bytes or the metric's own unit.
struct LastDecision {
  struct Metric {
    k8s::Symbol name;
    double target = 0;
    std::optional<double> level;  // absent if it failed
  };
  struct Revision {
    std::string name;
    Count pods = 0;  // that were measured
    double trafficShare = 0;
    std::vector<std::optional<double>> levels;  // parallel to the metrics
  };
  Count current = 0;
  Count desired = 0;
  Count minimum = 0;
  Count maximum = 0;
  std::optional<Count> otherAnswer;
  k8s::Symbol heldBy;  // the reason of the condition that keeps the count from following the metrics
  k8s::Symbol boundsSetBy;
  Count ignoredSettings = 0;
  std::vector<Metric> metrics;
  std::vector<Revision> revisions;
};

// All but `heldBy`, which is not known until the decision has been carried out.
LastDecision figuresOf(const Reasoning& reasoning, const Report& report);

}  // namespace rollscale
