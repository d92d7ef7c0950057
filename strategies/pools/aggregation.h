#pragma once

#include "strategies/pools/proposals.h"

namespace rollscale::pools {

// The reachable pools as one workload. Pods stay distinct whatever their names. An Object or External metric
// is summed over clusters, once for each. A pool whose metric failed has pods without samples.
autoscaling::Workload aggregate(const autoscaling::Policy& policy, std::span<const Pool> pools,
                                std::span<const Member> members);

}  // namespace rollscale::pools
