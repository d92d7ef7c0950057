#pragma once

#include <optional>
#include <span>
#include <vector>

#include "strategies/pools/memory.h"
#include "strategies/pools/pool.h"

namespace rollscale::pools {

// One pool as it is now. An unreachable one has its last known size and nothing else.
struct Member {
  autoscaling::Workload workload;
  bool reachable = true;
  bool held = false;
  std::optional<Count> simulatedCpu;
};

// What the metrics ask of all pools together.
struct Proposals {
  autoscaling::Workload whole;  // without pods or readings
  std::vector<autoscaling::Proposal> byMetric;
  Count floor = 0;  // the present total while some of the load cannot be seen, or a forecast
};

// Without `spec.pools` there is one pool. It marks the members' samples that count as missing.
Proposals proposeForPools(const autoscaling::Policy& policy, std::span<const Pool> pools,
                          std::span<Member> members, Memory& memory, Time now);
// The same for a lone workload whose samples have been observed.
Proposals proposeForOne(const autoscaling::Policy& policy, const autoscaling::Workload& workload,
                        autoscaling::WorkloadMemory& memory, Time now);
// Whether it has been out of reach for so long that the others cover its share.
bool isGivenUp(const PoolMemory& pool, Time now);
bool hasFailedIn(const Member& member, const autoscaling::Policy& policy, std::size_t metric);
bool isPartlyBlind(const autoscaling::Policy& policy, std::span<const Member> members);

}  // namespace rollscale::pools
