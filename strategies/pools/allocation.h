#pragma once

#include <optional>
#include <span>
#include <vector>

#include "strategies/autoscaling/decision.h"
#include "strategies/autoscaling/rollout_aware.h"
#include "strategies/pools/thresholds.h"

namespace rollscale::pools {

// How long an unreachable member keeps its share before the others cover it.
inline constexpr Duration kUnreachableGrace = std::chrono::seconds(60);

// One pool as it is now. An unreachable one has its last known size and nothing else.
struct Member {
  autoscaling::Workload workload;
  bool reachable = true;
  bool held = false;
  std::optional<Count> simulatedCpu;
};

struct PoolMemory {
  autoscaling::WorkloadMemory workload;
  std::optional<Time> lostAt;
  bool starting = false;  // it was stepped, and its pods have not all been seen ready since
};

// All that an Autoscaler carries from one pass to the next.
struct Memory {
  autoscaling::History history;
  std::vector<PoolMemory> pools;
  std::optional<Count> total;  // while replicas move between pools, their sizes add up to more than this
  Time steppedAt;              // thresholds: the last step, or when its pods became ready
};

struct Allocation {
  autoscaling::Decision decision;
  std::vector<Step> steps;  // parallel to the pools
};

// The whole of one Autoscaler pass. Without `spec.pools` there is one pool, which has no bounds of its own.
// It marks the members' samples that count as missing.
Allocation allocate(const autoscaling::Policy& policy, std::span<const Pool> pools, std::span<Member> members,
                    Memory& memory, Time now);
// Call it once the allocation has been written.
void recordWritten(const autoscaling::Policy& policy, std::span<const Member> members,
                   const Allocation& allocation, Memory& memory, Time now);

}  // namespace rollscale::pools
