#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "strategies/autoscaling/proposal.h"
#include "strategies/autoscaling/traffic.h"

// The calculation during a release. docs/rollout-aware.md gives the rule in words.
// Loads are in units of one pod at its target, so a load of 12 needs 12 pods.
namespace rollscale::autoscaling {

// What is learned from one complete measurement to the next. When pods arrive, the rise in the total load is
// what a pod costs just by existing. When they stay the same, it is the trend.
struct LoadHistory {
  Count pods = 0;
  double load = 0;
  double weightedRise = 0;  // least-squares sums over the arrivals seen in this release
  double weight = 0;
  std::array<double, 2> trend{};  // the last two relative changes
};

// Growth that only the canary asks for, until more pods are seen to help it.
struct Trial {
  Count replicas = 0;
  double trafficPerPod = 0;
  Milli busiestPod = 0;
  double growthBefore = 0;
};

// How much the whole load has grown as stable sees it. Only passes in which it has the same pods and the same
// share count, so idle load cancels out, and nothing that the canary does can move it.
struct StableTrend {
  Count pods = 0;
  double share = 0;
  double load = 0;
  double growth = 0;
};

struct MetricMemory {
  LoadHistory history;
  StableTrend trend;
  std::optional<Trial> trial;
};

struct ReleaseMemory {
  TrafficHistory traffic;
  std::string canary;
  std::vector<MetricMemory> metrics;
};

// Call it once for each pass, and whenever traffic moves, before proposing.
void observeRelease(const std::vector<Revision>& revisions, ReleaseMemory& memory, Time now);
bool isReleasing(const Policy& policy, const Workload& workload, const ReleaseMemory& memory, Time now);

// Outside a release this is proposeAsKubernetes.
Proposal propose(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                 ReleaseMemory& memory, Time now);

// An Object or External metric during a release, when the extra pods must not count.
Proposal proposeForWholeWorkload(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                                 Time now);

}  // namespace rollscale::autoscaling
