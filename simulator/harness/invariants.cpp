#include "simulator/harness/invariants.h"

#include <fmt/core.h>

#include "strategies/rollout/canary_steps.h"
#include "strategies/rollout/facts.h"

namespace rollscale::harness {
namespace {

Count trafficShareOf(const rollout::Snapshot& world, const rollout::ReplicaSet& set) {
  if (const rollout::TrafficRouting* routing = routingOf(world))
    return divideRoundingUp(replicasOf(world) * recordedWeight(world, set), routing->maxWeight);
  return &set == activeSet(world) ? replicasOf(world) : 0;
}

Violation checkShrinking(const rollout::Snapshot& world, const rollout::ReplicaSet& set, Count size) {
  const Count replicas = replicasOf(world);
  if (size == 0 && trafficShareOf(world, set) > 0) return "a ReplicaSet with traffic was emptied";
  if (blueGreenOf(world) && world.serving.hash.empty() && &set == stableSet(world) && size < replicas)
    return "stable shrank while the active Service was being replaced";
  if (routingOf(world) || activeSet(world)) {
    const bool carries = &set == activeSet(world) || &set == stableSet(world);
    if (carries && size < trafficShareOf(world, set)) return "a ReplicaSet fell below its share of traffic";
    const bool early = set.deadline > world.now && size == 0 && replicas > 0;
    return early ? Violation("a ReplicaSet was emptied before its scale-down deadline") : std::nullopt;
  }
  if (size >= set.available) return std::nullopt;
  Count available = size - lastingAvailable(set);
  for (const rollout::ReplicaSet& each : world.replicaSets) available += lastingAvailable(each);
  const Count promised = canaryOf(world) ? limitsOf(*canaryOf(world), replicas).minAvailable : replicas;
  return available < promised
             ? Violation(fmt::format("{} pods stay available, of {} promised", available, promised))
             : std::nullopt;
}

}  // namespace

Violation checkResize(const rollout::Snapshot& world, const rollout::ReplicaSet& set, Count size) {
  if (size < set.size) return checkShrinking(world, set, size);
  const bool revived = isAborted(world) && &set == currentSet(world) && size > trafficShareOf(world, set);
  return revived ? Violation("an aborted revision grew beyond its share of traffic") : std::nullopt;
}

Violation checkOrderAndSurge(const rollout::Snapshot& world, const rollout::ReplicaSet& set, Count size) {
  if (size < set.size) return std::nullopt;
  const rollout::ReplicaSet* active = activeSet(world);
  if (active && &set != active && active->size < replicasOf(world))
    return "another ReplicaSet grew before the active one";
  const rollout::Canary* canary = canaryOf(world);
  if (!canary || canary->routing) return std::nullopt;
  Count total = size - set.size;
  for (const rollout::ReplicaSet& each : world.replicaSets) total += each.size;
  return total > limitsOf(*canary, replicasOf(world)).maxTotal ? Violation("the total passed maxSurge")
                                                               : std::nullopt;
}

Violation checkServiceMove(const rollout::Snapshot& world, const std::string& service,
                           const std::string& hash) {
  if (!blueGreenOf(world) || service != world.spec.servingService) return std::nullopt;
  const rollout::ReplicaSet* to = findByHash(world, hash);
  const bool restored = to && to == stableSet(world) && world.serving.hash.empty();
  if (restored && 2 * lastingAvailable(*to) > replicasOf(world)) return std::nullopt;
  if (!to || lastingAvailable(*to) < replicasOf(world))
    return "the active Service moved to a ReplicaSet that is not fully available";
  const rollout::Status& status = world.status;
  if (hash == status.stableHash || !stableSet(world)) return std::nullopt;
  if (world.spec.paused) return "the active Service moved while paused";
  const bool approved = blueGreenOf(world)->autoPromotionEnabled || status.promoteFull ||
                        status.previewCheckpoint || (status.controllerPause && status.pauses.empty());
  return approved ? std::nullopt : Violation("a preview went live that nobody had promoted");
}

Violation checkStatusChange(const rollout::Snapshot& world, const rollout::Status& after) {
  const bool advanced =
      after.stepIndex > world.status.stepIndex || after.stableHash != world.status.stableHash;
  return advanced && world.spec.paused && stableSet(world) ? Violation("the release advanced while paused")
                                                           : std::nullopt;
}

Violation checkCapacity(const rollout::Snapshot& world) {
  Count serving = 0;
  for (const rollout::ReplicaSet& set : world.replicaSets) {
    const bool hasTraffic = routingOf(world) || activeSet(world) ? trafficShareOf(world, set) > 0 : true;
    serving += hasTraffic ? set.size : 0;
  }
  return serving < replicasOf(world)
             ? Violation(fmt::format("only {} pods have traffic, of {} replicas", serving, replicasOf(world)))
             : std::nullopt;
}

}  // namespace rollscale::harness
