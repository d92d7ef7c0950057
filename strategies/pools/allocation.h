#pragma once

#include <optional>
#include <span>
#include <vector>

#include "strategies/autoscaling/decision.h"
#include "strategies/pools/bounds.h"
#include "strategies/pools/memory.h"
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

struct Allocation {
  autoscaling::Decision decision;
  std::vector<Step> steps;  // parallel to the pools
};

// Proposals, behavior and division. Without `spec.pools` there is one pool, which has no bounds of its own.
// It marks the members' samples that count as missing.
Allocation allocate(const autoscaling::Policy& policy, const Bounds& bounds, std::span<const Pool> pools,
                    std::span<Member> members, Memory& memory, Time now);
// The pods beyond `total` that no move from one pool to another accounts for.
Count unexplainedSurplus(std::span<const Pool> pools, std::span<const Member> members, Count total);

}  // namespace rollscale::pools
