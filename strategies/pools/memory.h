#pragma once

#include <optional>
#include <span>
#include <vector>

#include "strategies/autoscaling/behavior.h"
#include "strategies/autoscaling/rollout_aware.h"

namespace rollscale::pools {

struct PoolMemory {
  autoscaling::WorkloadMemory workload;
  std::optional<Count> size;          // as last seen or written
  std::optional<Count> intendedSize;  // of a write that is not known to have landed
  std::optional<Time> lostAt;
  bool starting = false;  // it was stepped, and its pods have not all been seen ready since
};

// A change of the total. It counts against the policies once one of its writes is known to have landed.
struct Rescale {
  Time at;
  Count from = 0;
  Count to = 0;
  bool byLoad = false;
};

// What the calculation carries from one pass to the next.
struct Memory {
  autoscaling::History history;
  std::vector<PoolMemory> pools;
  std::optional<Count> total;  // while replicas move between pools, their sizes add up to more than this
  std::optional<Rescale> pending;
  std::optional<Time> landedAt;  // when the last write was known to have landed
  bool asleep = false;  // a count of 0 is ours, and not a person's. It is set before the 0 is written.
  std::optional<Time> zeroSentAt;  // until that 0 has been seen
  Time steppedAt;                  // thresholds: the last step, or when its pods became ready
};

// The write of a pool's intended size has landed.
void confirmWrite(const autoscaling::Policy& policy, std::size_t pool, Memory& memory, Time now);
// It has not, and will not.
void abandonWrite(std::size_t pool, Memory& memory);

}  // namespace rollscale::pools
