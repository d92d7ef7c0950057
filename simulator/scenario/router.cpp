#include "simulator/scenario/router.h"

#include "strategies/rollout/facts.h"
#include "strategies/rollout/reasons.h"

namespace rollscale::sim {

Router::Weights Router::readWorkload() {
  roles_.clear();
  const std::optional<RolloutView> view =
      placement_.plural == "rollouts" ? placement_.cluster->mirror.view(placement_.key) : std::nullopt;
  if (!view) {
    for (const auto& [name, set] : placement_.cluster->pods.sets()) {
      if (placement_.plural == "deployments" ? deploymentOf(*set.owner) == placement_.key
                                             : name == PodController::Name(placement_.plural, placement_.key))
        roles_[name] = "";
    }
    return {};
  }
  const rollout::Snapshot& snapshot = view->snapshot;
  for (const rollout::Sizing& sizing : sizeReplicaSets(snapshot))
    roles_[{"replicasets", {.ns = placement_.key.ns, .name = sizing.set->name}}] = nameOf(sizing.role);
  if (blueGreenOf(snapshot))
    return snapshot.serving.hash.empty() ? Weights() : Weights{{snapshot.serving.hash, 1}};
  if (!hasRouter(snapshot)) return {};
  if (!snapshot.status.weights) return {{snapshot.status.stableHash, 1}};
  Weights weights;
  for (const rollout::Destination& to : {snapshot.status.weights->stable, snapshot.status.weights->canary})
    weights[to.hash] += static_cast<double>(to.weight);
  return weights;
}

bool Router::update(Time now) {
  const k8s::Version version = placement_.cluster->server.store.version();
  const bool isNews = std::exchange(seenAt_, version) != version;
  if (isNews) {
    Weights weights = readWorkload();
    if (history_.empty() || history_.back().second != weights) history_.emplace_back(now, std::move(weights));
  }
  const std::size_t waiting = history_.size();
  while (history_.size() > 1 && history_[1].first + delay_ <= now) history_.pop_front();
  return isNews || history_.size() < waiting;
}

}  // namespace rollscale::sim
