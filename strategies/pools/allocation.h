#pragma once

#include <span>
#include <vector>

#include "strategies/autoscaling/decision.h"
#include "strategies/bounds/bounds.h"
#include "strategies/pools/proposals.h"
#include "strategies/pools/thresholds.h"

namespace rollscale::pools {

struct Allocation {
  autoscaling::Decision decision;
  std::vector<Step> steps;  // parallel to the pools
};

// Applies the bounds and the behavior to the proposals, and divides the count.
Allocation allocate(const autoscaling::Policy& policy, const bounds::Bounds& bounds,
                    std::span<const Pool> pools, std::span<const Member> members, Proposals proposals,
                    Memory& memory, Time now);
// The pods beyond `total` that no move from one pool to another accounts for.
Count unexplainedSurplus(std::span<const Pool> pools, std::span<const Member> members, Count total);

}  // namespace rollscale::pools
