#pragma once

#include <vector>

#include "strategies/autoscaling/freshness.h"
#include "strategies/autoscaling/query_window.h"
#include "strategies/autoscaling/release_rule.h"

// The default calculation: the HPA's at rest, and the release rule where that would be misled.
namespace rollscale::autoscaling {

struct MetricMemory {
  Freshness freshness;
  LoadEstimate estimate;
  Trial trial;
  std::optional<Climb> climb;  // of a query
};

struct WorkloadMemory {
  TrafficHistory traffic;
  std::vector<MetricMemory> metrics;
};

// Call it once for each pass, before proposing. It marks the workload's samples that count as missing.
void observeWorkload(const Policy& policy, Workload& workload, WorkloadMemory& memory, Time now);
bool isReleasing(const Policy& policy, const Workload& workload, const WorkloadMemory& memory, Time now);

Proposal propose(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                 WorkloadMemory& memory, Time now);
// An Object or External metric during a release, when the extra pods must not count.
Proposal proposeForWholeWorkload(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                                 Time now);
// A workload that is not serving looks light, so it does not shrink while much of it is unready or
// unmeasured.
void holdIfPartlyBlind(const Policy& policy, std::size_t metricIndex, const Workload& workload, Time now,
                       Proposal& proposal);

}  // namespace rollscale::autoscaling
