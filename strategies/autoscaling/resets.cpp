#include "strategies/autoscaling/resets.h"

#include <algorithm>

namespace rollscale::autoscaling {

std::optional<Count> ResetGuard::observe(Calculation calculation, Count most, std::optional<Count> replicas,
                                         Time now) {
  if (calculation != Calculation::RolloutAware || !settled || settled == 0) return std::nullopt;
  const Count needed = std::min(*settled, most);
  if (replicas == 0) settled = 0;
  if (replicas == 0 || replicas.value_or(1) >= needed) return std::nullopt;
  if (!isContested(now) && (!restoredAt || now >= *restoredAt + kResetMemory)) return needed;
  contestedAt = now;
  settled = replicas.value_or(1);
  return std::nullopt;
}

}  // namespace rollscale::autoscaling
