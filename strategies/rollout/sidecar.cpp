#include "strategies/rollout/sidecar.h"

#include <algorithm>

#include "strategies/rollout/facts.h"

namespace rollscale::rollout {
namespace {

// States in which Argo applies no change of count at all. BlueGreen keeps scaling while paused.
bool isArgoFrozen(const Snapshot& snapshot) {
  if (canaryOf(snapshot)) return isHalted(snapshot);
  return snapshot.status.invalidSpec || !snapshot.spec.problem.empty() || !snapshot.serving.exists;
}

bool olderPodsRemain(const Snapshot& snapshot) {
  return std::ranges::any_of(snapshot.replicaSets, [&](const ReplicaSet& set) {
    return set.size > 0 && &set != stableSet(snapshot) && &set != currentSet(snapshot);
  });
}

bool isServing(const Snapshot& snapshot, const Sizing& sizing) {
  if (sizing.role == Role::Active || sizing.role == Role::Stable || sizing.role == Role::Latest) return true;
  if (routingOf(snapshot)) return recordedWeight(snapshot, *sizing.set) > 0;
  return sizing.role == Role::Canary && sizing.set->size > 0;
}

// True where the size is the full count whatever the step, so that outdated status cannot make it wrong.
bool isAlwaysFull(const Snapshot& snapshot, const Sizing& sizing) {
  if (blueGreenOf(snapshot)) return sizing.role != Role::Preview;
  const TrafficRouting* routing = routingOf(snapshot);
  return sizing.role == Role::Stable && ((routing && !routing->dynamicStableScale) ||
                                         (isPromoted(snapshot.status) && !olderPodsRemain(snapshot)));
}

std::optional<Withheld> withholdIncrease(const Snapshot& snapshot, const Sizing& sizing) {
  const Status& status = snapshot.status;
  const bool serving = isServing(snapshot, sizing);
  // A canary that only a count of 0 has emptied still has its share, which stable does not make up for.
  const bool emptiedByCount = sizing.role == Role::Canary && !routingOf(snapshot) && sizing.set->stamp == 0;
  if (isArgoFrozen(snapshot) && (serving || emptiedByCount)) return std::nullopt;
  if (sizing.role == Role::Older) return Withheld::NotInRelease;
  if (isAlwaysFull(snapshot, sizing)) return std::nullopt;
  if (isAborted(snapshot))
    return sizing.role == Role::Stable ? std::nullopt : std::optional(Withheld::Aborted);
  if (isArgoFrozen(snapshot)) return Withheld::Frozen;
  if (sizing.set->size == 0 && !serving) return Withheld::Empty;
  if (!isStatusCurrent(snapshot)) return Withheld::StatusOutdated;
  if (status.promoteFull || (status.controllerPause && status.pauses.empty())) return Withheld::ReleaseMoving;
  if (canaryOf(snapshot) && !routingOf(snapshot) && olderPodsRemain(snapshot))
    return Withheld::OlderPodsRemain;
  return std::nullopt;
}

std::optional<Withheld> withholdDecrease(const Snapshot& snapshot, const Sizing& sizing) {
  const Status& status = snapshot.status;
  if (sizing.role == Role::Older) return Withheld::NotInRelease;
  if (isArgoFrozen(snapshot)) return Withheld::Frozen;
  const bool atRest = blueGreenOf(snapshot) ? sizing.role == Role::Active
                                            : !olderPodsRemain(snapshot) &&
                                                  (!status.weights || status.weights->canary.weight == 0);
  if (!isPromoted(status) || sizing.set != stableSet(snapshot) || !atRest) return Withheld::Decrease;
  if (!isStatusCurrent(snapshot)) return Withheld::StatusOutdated;
  return std::nullopt;
}

}  // namespace

bool isStatusCurrent(const Snapshot& snapshot) {
  const Status& status = snapshot.status;
  return !snapshot.replicaSets.empty() && snapshot.replicaSets.front().hash == status.currentHash &&
         snapshot.templateHash == status.currentHash &&
         (!canaryOf(snapshot) || isPromoted(status) || snapshot.stepsHash == status.stepsHash);
}

std::optional<Withheld> withholdFromSidecar(const Snapshot& snapshot, const Sizing& sizing) {
  const ReplicaSet& set = *sizing.set;
  if (!snapshot.spec.replicas) return Withheld::ReplicasUnset;
  if (!set.adopted) return Withheld::NotAdopted;
  if (canaryOf(snapshot) && !stableSet(snapshot)) return Withheld::NoStable;
  if (!set.stamp) return Withheld::NoStamp;
  if (set.stamp == snapshot.spec.replicas) return Withheld::StampCurrent;
  return sizing.next > set.size ? withholdIncrease(snapshot, sizing) : withholdDecrease(snapshot, sizing);
}

}  // namespace rollscale::rollout
