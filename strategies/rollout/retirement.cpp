#include "strategies/rollout/retirement.h"

#include "strategies/rollout/facts.h"

namespace rollscale::rollout {
namespace {

constexpr Duration kDefaultDelay = std::chrono::seconds(30);
// Argo does not hold an aborted ReplicaSet whose deadline lies beyond its next resync.
constexpr Duration kArgoResync = std::chrono::minutes(15);

// The annotation has whole seconds, and rounding down would cut the delay short.
Time deadlineAfter(Time now, Duration delay) {
  return delay == Duration::zero() ? now : std::chrono::ceil<std::chrono::seconds>(now + delay);
}

}  // namespace

Sizing retire(const Snapshot& snapshot, const ReplicaSet& set, Count heldSize, Count& held) {
  const Retirement& retirement = snapshot.spec.retirement;
  const Time deadline =
      set.deadline.value_or(deadlineAfter(snapshot.now, retirement.delay.value_or(kDefaultDelay)));
  if (set.size == 0 || ++held > retirement.revisionLimit || deadline <= snapshot.now || heldSize == 0) {
    return sized(set, Role::Older, Rule::Retired, 0);
  }
  Sizing sizing = sized(set, Role::Older, Rule::ScaleDownDelay, heldSize);
  sizing.deadline = deadline;
  return sizing;
}

std::optional<Sizing> holdAborted(const Snapshot& snapshot, const ReplicaSet& set, Role role) {
  const std::optional<Duration>& delay = snapshot.spec.retirement.abortDelay;
  const TrafficRouting* routing = routingOf(snapshot);
  if (delay == Duration::zero() || (!delay && routing && routing->dynamicStableScale)) return std::nullopt;

  const ReplicaSet* stable = stableSet(snapshot);
  std::optional<Time> deadline = set.deadline;
  if (!deadline && stable && lastingAvailable(*stable) >= replicasOf(snapshot)) {
    deadline = deadlineAfter(snapshot.now, delay.value_or(kDefaultDelay));
  }
  if (set.size == 0 || (deadline && *deadline <= snapshot.now)) {
    return sized(set, role, Rule::AbortedDrained, 0);
  }
  const bool beyondResync = routing && set.deadline && *set.deadline - snapshot.now >= kArgoResync;
  if (beyondResync) return std::nullopt;
  Sizing sizing = sized(set, role, Rule::AbortedHeld, set.size);
  sizing.deadline = deadline;
  return sizing;
}

}  // namespace rollscale::rollout
