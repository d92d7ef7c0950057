#include "strategies/autoscaling/revisions.h"

#include "strategies/autoscaling/arithmetic.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/sizing.h"

namespace rollscale::autoscaling {

std::vector<Revision> revisionsOf(const rollout::Snapshot& snapshot) {
  if (const rollout::ReplicaSet* active = activeSet(snapshot)) {
    return {
        {.name = active->name, .hash = active->hash, .trafficShare = 1, .plannedSize = replicasOf(snapshot)}};
  }
  const rollout::TrafficRouting* routing = routingOf(snapshot);
  std::vector<Revision> revisions;
  for (const rollout::Sizing& sizing : sizeReplicaSets(snapshot)) {
    const rollout::ReplicaSet& set = *sizing.set;
    if (set.size == 0 && set.pods == 0) continue;
    Revision revision{.name = set.name,
                      .hash = set.hash,
                      .plannedSize = sizing.target,
                      .onTrial = sizing.role == rollout::Role::Canary,
                      .pinned = sizing.rule == rollout::Rule::CanaryScaleReplicas ||
                                (sizing.role == rollout::Role::Canary && isAborted(snapshot))};
    if (routing) revision.trafficShare = real(recordedWeight(snapshot, set)) / real(routing->maxWeight);
    revisions.push_back(std::move(revision));
  }
  // Whatever the weights say, a lone revision serves all that is being served.
  if (revisions.size() == 1) revisions[0].trafficShare = 1;
  return revisions;
}

}  // namespace rollscale::autoscaling
