#include "strategies/rollout/canary_steps.h"

#include <algorithm>

#include "strategies/rollout/facts.h"

namespace rollscale::rollout {
namespace {

template <typename Setting>
const Setting* latestSetting(const Status& status, const Canary& canary,
                             std::optional<Setting> Step::* field) {
  if (!currentStep(status, canary)) return nullptr;
  for (Count index = status.stepIndex.value_or(0); index >= 0; --index) {
    if (const auto& setting = canary.steps[static_cast<std::size_t>(index)].*field) return &*setting;
  }
  return nullptr;
}

bool skipsSteps(const Snapshot& snapshot) {
  const Status& status = snapshot.status;
  return (status.promoteFull && !isAborted(snapshot)) || status.stableHash.empty() || isPromoted(status);
}

}  // namespace

Limits limitsOf(const Canary& canary, Count replicas) {
  const IntOrPercent& up = canary.maxSurge;
  const IntOrPercent& down = canary.maxUnavailable;
  const Count surge = up.percent ? divideRoundingUp(replicas * up.value, 100) : up.value;
  Count unavailable = down.percent ? replicas * down.value / 100 : down.value;
  if (surge == 0 && unavailable == 0) unavailable = 1;
  return {.maxTotal = replicas + surge, .minAvailable = std::max<Count>(replicas - unavailable, 0)};
}

const Step* currentStep(const Status& status, const Canary& canary) {
  const auto index = static_cast<std::size_t>(status.stepIndex.value_or(0));
  return index < canary.steps.size() ? &canary.steps[index] : nullptr;
}

Count wantedWeight(const Snapshot& snapshot, const Canary& canary) {
  const Count full = canary.routing ? canary.routing->maxWeight : 100;
  if (skipsSteps(snapshot)) return full;
  if (snapshot.status.abort) return 0;
  if (!currentStep(snapshot.status, canary)) return full;
  const Count* weight = latestSetting(snapshot.status, canary, &Step::weight);
  return weight ? std::min(*weight, full) : 0;
}

const CanaryScale* scaleOverride(const Snapshot& snapshot, const Canary& canary) {
  if (!canary.routing || skipsSteps(snapshot)) return nullptr;
  if (snapshot.status.abort && snapshot.spec.retirement.abortDelay != Duration::zero()) return nullptr;
  const CanaryScale* scale = latestSetting(snapshot.status, canary, &Step::scale);
  return scale && (scale->replicas || scale->weight) ? scale : nullptr;
}

std::optional<Count> haltedShare(const Snapshot& snapshot, const ReplicaSet& canary, Count stepSizeAtStamp) {
  if (!isHalted(snapshot) || isAborted(snapshot) || !canary.stamp) return std::nullopt;
  if (*canary.stamp == 0 || canary.size == stepSizeAtStamp) return std::nullopt;
  const Count replicas = replicasOf(snapshot);
  return std::min(replicas, divideRoundingUp(canary.size * replicas, *canary.stamp));
}

}  // namespace rollscale::rollout
