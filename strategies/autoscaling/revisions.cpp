#include "strategies/autoscaling/revisions.h"

#include <map>

#include "strategies/autoscaling/arithmetic.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/sizing.h"

namespace rollscale::autoscaling {
namespace {

Revision::Role roleOf(rollout::Role role) {
  if (role == rollout::Role::Canary) return Revision::Role::Candidate;
  return role == rollout::Role::Older ? Revision::Role::Outgoing : Revision::Role::Stable;
}

}  // namespace

std::vector<Revision> revisionsOf(const rollout::Snapshot& snapshot) {
  if (const rollout::ReplicaSet* active = activeSet(snapshot))
    return {{.name = active->name, .hash = active->hash, .trafficShare = 1}};
  const double fullWeight = hasRouter(snapshot) ? real(routingOf(snapshot)->maxWeight) : 0;
  std::vector<Revision> revisions;
  for (const rollout::Sizing& sizing : sizeReplicaSets(snapshot)) {
    const rollout::ReplicaSet& set = *sizing.set;
    if (set.size == 0 && set.pods == 0 && sizing.role != rollout::Role::Stable) continue;
    Revision& revision = revisions.emplace_back(
        Revision{.name = set.name,
                 .hash = set.hash,
                 .role = roleOf(sizing.role),
                 .pinned = sizing.rule == rollout::Rule::CanaryScaleReplicas ||
                           (sizing.role == rollout::Role::Canary && isAborted(snapshot))});
    if (fullWeight == 0) continue;
    const Count weight = recordedWeight(snapshot, set);
    revision.trafficShare = real(weight) / fullWeight;
    if (sizing.rule == rollout::Rule::CanaryScaleWeight && sizing.weight > 0)
      revision.crowding = std::max(real(weight) / real(*sizing.weight), 1.0);
  }
  // Whatever the weights say, a lone revision serves all that no experiment does.
  if (fullWeight > 0 && revisions.size() == 1) {
    const Count experiments = snapshot.status.weights ? snapshot.status.weights->experiments : 0;
    revisions[0].trafficShare = std::max(1 - (real(experiments) / fullWeight), 0.0);
  }
  return revisions;
}

std::vector<Revision> revisionsOfDeployment(const std::string& name, const std::vector<Pod>& pods) {
  std::map<std::string_view, Time> firstStarted;
  for (const Pod& pod : pods) {
    if (pod.revision.empty() || pod.state.deleting || pod.state.hasEnded()) continue;
    Time& first = firstStarted.try_emplace(pod.revision, Time::max()).first->second;
    first = std::min(first, pod.state.started.value_or(Time::max()));
  }
  std::vector<Revision> revisions;
  revisions.reserve(firstStarted.size());
  for (const auto& [hash, started] : firstStarted)
    revisions.push_back({.name = name + "-" + std::string(hash), .hash = std::string(hash)});
  std::ranges::sort(revisions, {},
                    [&](const Revision& each) { return std::tie(firstStarted.at(each.hash), each.hash); });
  if (revisions.size() > 1) revisions.back().role = Revision::Role::Candidate;
  return revisions;
}

}  // namespace rollscale::autoscaling
