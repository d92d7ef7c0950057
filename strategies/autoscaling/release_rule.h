#pragma once

#include "strategies/autoscaling/load_estimate.h"
#include "strategies/autoscaling/proposal.h"
#include "strategies/autoscaling/trial.h"

namespace rollscale::autoscaling {

// What is known of one per-pod metric, once this pass's samples have been taken in.
struct Knowledge {
  const Scrape& scrape;
  const TrafficHistory& traffic;
  const LoadEstimate& estimate;
  bool showsPresentPods = true;  // false while a query's window also covers others
};

// The count on which each revision could carry all the traffic. docs/rollout-aware.md gives the rule in
// words.
Proposal proposeInRelease(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                          const Knowledge& known, Trial& trial, Time now);

}  // namespace rollscale::autoscaling
