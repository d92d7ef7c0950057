#include "strategies/rollout/blue_green.h"

#include <algorithm>

#include "strategies/rollout/facts.h"
#include "strategies/rollout/retirement.h"

namespace rollscale::rollout {
namespace {

Sizing sizePreview(const Snapshot& snapshot, const BlueGreen& strategy, const ReplicaSet& preview) {
  const Status& status = snapshot.status;
  const bool promoting =
      status.promoteFull || (status.previewCheckpoint && !snapshot.spec.paused && status.pauses.empty());
  const Sizing normal =
      strategy.previewReplicaCount && !promoting
          ? sized(preview, Role::Preview, Rule::PreviewReplicaCount, *strategy.previewReplicaCount)
          : sized(preview, Role::Preview, Rule::Preview, replicasOf(snapshot));
  if (!isAborted(snapshot)) return normal;
  return holdAborted(snapshot, preview, Role::Preview)
      .value_or(sized(preview, Role::Preview, Rule::AbortedHeld, std::min(normal.target, preview.size)));
}

bool awaitsAnalysis(const Snapshot& snapshot, const BlueGreen& strategy) {
  return findPause(snapshot.status, kInconclusiveAnalysis) ||
         (strategy.postPromotionAnalysis && !snapshot.spec.retirement.delay && !isPromoted(snapshot.status));
}

std::vector<Sizing> sizeAroundActive(const Snapshot& snapshot, const BlueGreen& strategy,
                                     const ReplicaSet& active) {
  const Count replicas = replicasOf(snapshot);
  std::vector<Sizing> sizings{sized(active, Role::Active, Rule::Active, replicas)};
  if (const ReplicaSet* stable = stableSet(snapshot); stable && stable != &active) {
    sizings.push_back(sized(*stable, Role::Stable, Rule::RollbackTarget, replicas));
  }
  if (const ReplicaSet* current = currentSet(snapshot); current && !findSizing(sizings, current)) {
    sizings.push_back(sizePreview(snapshot, strategy, *current));
  }
  Count held = 0;
  const std::vector<Sizing> withRoles = sizings;
  for (const ReplicaSet& set : snapshot.replicaSets) {
    if (findSizing(withRoles, &set)) continue;
    if (set.size > 0 && isReferenced(snapshot, set)) {
      sizings.push_back(sized(set, Role::Older, Rule::StillReferenced, set.size));
    } else if (set.size > 0 && awaitsAnalysis(snapshot, strategy)) {
      sizings.push_back(sized(set, Role::Older, Rule::AwaitingAnalysis, set.size));
      sizings.back().deadline = set.deadline;
    } else {
      sizings.push_back(retire(snapshot, set, replicas, held));
    }
  }
  return sizings;
}

const ReplicaSet& latestSet(const Snapshot& snapshot) {
  const ReplicaSet* current = currentSet(snapshot);
  if (!isAborted(snapshot)) return current ? *current : snapshot.replicaSets.front();
  if (const ReplicaSet* stable = stableSet(snapshot)) return *stable;
  return snapshot.replicaSets.at(current == &snapshot.replicaSets.front() ? 1 : 0);
}

std::vector<Sizing> sizeWithNothingActive(const Snapshot& snapshot) {
  const Count replicas = replicasOf(snapshot);
  const ReplicaSet& latest = latestSet(snapshot);
  std::vector<Sizing> sizings{sized(latest, Role::Latest, Rule::Latest, replicas)};
  // A Service that is being replaced will select the stable ReplicaSet again.
  if (const ReplicaSet* stable = stableSet(snapshot);
      stable && stable != &latest && snapshot.serving.hash.empty()) {
    sizings.push_back(sized(*stable, Role::Stable, Rule::StableWithoutService, replicas));
  }

  const std::size_t firstOlder = sizings.size();
  Count spare = std::min(lastingAvailable(latest), replicas) - replicas;
  const std::vector<Sizing> withRoles = sizings;
  for (const ReplicaSet& set : snapshot.replicaSets) {
    if (findSizing(withRoles, &set)) continue;
    sizings.push_back(sized(set, Role::Older, Rule::Replaced, 0));
    spare += lastingAvailable(set);
  }
  // Oldest first. Pods that are not available yet may be all that the Service will get, so they wait too.
  const bool latestIsWhole = lastingAvailable(latest) >= replicas;
  for (std::size_t i = sizings.size(); i > firstOlder && !latestIsWhole; --i) {
    Sizing& older = sizings[i - 1];
    const Count cut = std::clamp<Count>(spare, 0, older.set->size);
    older.next = older.set->size - cut;
    spare -= cut;
  }
  return sizings;
}

}  // namespace

std::vector<Sizing> sizeBlueGreen(const Snapshot& snapshot, const BlueGreen& strategy) {
  if (snapshot.replicaSets.empty()) return {};
  const ReplicaSet* active = activeSet(snapshot);
  return active ? sizeAroundActive(snapshot, strategy, *active) : sizeWithNothingActive(snapshot);
}

}  // namespace rollscale::rollout
