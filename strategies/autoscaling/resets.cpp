#include "strategies/autoscaling/resets.h"

#include <algorithm>

namespace rollscale::autoscaling {

std::optional<Count> ResetGuard::observe(const Policy& policy, std::optional<Count> replicas, Time now) {
  if (policy.calculation != Calculation::RolloutAware || !settled_ || settled_ == 0) return std::nullopt;
  const Count needed = std::min(*settled_, policy.maxReplicas);
  if (replicas == 0) settled_ = 0;
  if (replicas == 0 || replicas.value_or(1) >= needed) return std::nullopt;
  if (!isContested(now) && (!restoredAt_ || now >= *restoredAt_ + kResetMemory)) return needed;
  contestedAt_ = now;
  settled_ = replicas.value_or(1);
  return std::nullopt;
}

}  // namespace rollscale::autoscaling
