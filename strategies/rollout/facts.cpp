#include "strategies/rollout/facts.h"

#include <algorithm>

namespace rollscale::rollout {

Count replicasOf(const Snapshot& snapshot) {
  return snapshot.spec.replicas.value_or(1);
}

const Canary* canaryOf(const Snapshot& snapshot) {
  return std::get_if<Canary>(&snapshot.spec.strategy);
}

const BlueGreen* blueGreenOf(const Snapshot& snapshot) {
  return std::get_if<BlueGreen>(&snapshot.spec.strategy);
}

const TrafficRouting* routingOf(const Snapshot& snapshot) {
  const Canary* canary = canaryOf(snapshot);
  return canary && canary->routing ? &*canary->routing : nullptr;
}

bool hasRouter(const Snapshot& snapshot) {
  const TrafficRouting* routing = routingOf(snapshot);
  return routing && routing->namesRouter;
}

const ReplicaSet* findByHash(const Snapshot& snapshot, std::string_view hash) {
  const auto found = std::ranges::find(snapshot.replicaSets, hash, &ReplicaSet::hash);
  return hash.empty() || found == snapshot.replicaSets.end() ? nullptr : &*found;
}

const ReplicaSet* currentSet(const Snapshot& snapshot) {
  if (!snapshot.status.currentHash.empty()) return findByHash(snapshot, snapshot.status.currentHash);
  return snapshot.replicaSets.empty() ? nullptr : &snapshot.replicaSets.front();
}

const ReplicaSet* stableSet(const Snapshot& snapshot) {
  return findByHash(snapshot, snapshot.status.stableHash);
}

const ReplicaSet* activeSet(const Snapshot& snapshot) {
  return blueGreenOf(snapshot) ? findByHash(snapshot, snapshot.serving.hash) : nullptr;
}

Count lastingAvailable(const ReplicaSet& set) {
  return std::min(set.size, set.available);
}

bool isPromoted(const Status& status) {
  return !status.stableHash.empty() && status.stableHash == status.currentHash;
}

bool isAborted(const Snapshot& snapshot) {
  return snapshot.status.abort && !isPromoted(snapshot.status) && snapshot.replicaSets.size() > 1;
}

const PauseCondition* findPause(const Status& status, std::string_view reason) {
  const auto found = std::ranges::find(status.pauses, reason, &PauseCondition::reason);
  return found == status.pauses.end() ? nullptr : &*found;
}

bool isHalted(const Snapshot& snapshot) {
  return snapshot.spec.paused || snapshot.updateHeld || snapshot.status.invalidSpec ||
         !snapshot.spec.problem.empty() || findPause(snapshot.status, kInconclusiveAnalysis);
}

Count recordedWeight(const Snapshot& snapshot, const ReplicaSet& set) {
  const TrafficRouting* routing = routingOf(snapshot);
  if (!routing) return 0;
  const Status& status = snapshot.status;
  if (!status.weights) return set.hash == status.stableHash ? routing->maxWeight : 0;
  const auto sent = [&](const Destination& to, const std::string& impliedHash) {
    return set.hash == (to.hash.empty() ? impliedHash : to.hash) ? to.weight : 0;
  };
  return std::min(routing->maxWeight, sent(status.weights->canary, status.currentHash) +
                                          sent(status.weights->stable, status.stableHash));
}

bool isReferenced(const Snapshot& snapshot, const ReplicaSet& set) {
  const Status& status = snapshot.status;
  const std::string& hash = set.hash;
  const bool routed = routingOf(snapshot) && status.weights &&
                      (hash == status.weights->canary.hash || hash == status.weights->stable.hash);
  return routed || hash == status.stableHash || hash == status.currentHash || hash == status.activeHash ||
         hash == status.previewHash || hash == snapshot.serving.hash || hash == snapshot.candidate.hash;
}

}  // namespace rollscale::rollout
