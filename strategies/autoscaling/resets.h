#pragma once

#include <optional>

#include "strategies/autoscaling/policy.h"

namespace rollscale::autoscaling {

// A second reset within this time is a rival, not an accident.
inline constexpr Duration kResetMemory = std::chrono::minutes(10);

// Notices another writer, typically a GitOps sync, lowering or removing the count that we settled on.
struct ResetGuard {
  std::optional<Count> settled;
  std::optional<Time> restoredAt;
  std::optional<Time> contestedAt;

  // The count to put back at once, if any. An explicit 0 is someone's decision, and stands.
  std::optional<Count> observe(Calculation calculation, Count most, std::optional<Count> replicas, Time now);
  [[nodiscard]] bool isContested(Time now) const { return contestedAt && now < *contestedAt + kResetMemory; }
};

}  // namespace rollscale::autoscaling
