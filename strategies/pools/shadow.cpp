#include "strategies/pools/shadow.h"

#include <utility>

namespace rollscale::pools {

Allocation allocateInShadow(const autoscaling::Policy& policy, const bounds::Bounds& bounds, const Pool& pool,
                            Member member, autoscaling::WorkloadMemory learned, Count floor, Shadow& shadow,
                            Time now) {
  autoscaling::Workload& workload = member.workload;
  workload.actualReplicas = std::exchange(workload.replicas, shadow.replicas);
  shadow.trials.resize(learned.metrics.size());
  const auto swapTrials = [&] {
    for (std::size_t metric = 0; metric < shadow.trials.size(); ++metric)
      std::swap(shadow.trials[metric], learned.metrics[metric].trial);
  };
  swapTrials();
  Proposals proposals = proposeForOne(policy, workload, learned, now);
  swapTrials();
  proposals.floor = floor;

  Memory memory{.history = std::move(shadow.history), .pools = {{}}};
  Allocation allocation =
      allocate(policy, bounds, {&pool, 1}, {&member, 1}, std::move(proposals), memory, now);
  const Count next = allocation.steps[0].replicas;
  memory.pending = {.at = now,
                    .from = shadow.replicas,
                    .to = next,
                    .byLoad = allocation.decision.verdict == autoscaling::Verdict::Metrics};
  confirmWrite(policy, 0, memory, now);
  shadow.replicas = next;
  shadow.history = std::move(memory.history);
  return allocation;
}

}  // namespace rollscale::pools
