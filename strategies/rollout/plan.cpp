#include "strategies/rollout/plan.h"

#include <algorithm>

#include "strategies/rollout/facts.h"
#include "strategies/rollout/health.h"
#include "strategies/rollout/sidecar.h"

namespace rollscale::rollout {
namespace {

Plan planAsSidecar(const Snapshot& snapshot) {
  Plan plan{.sizings = sizeReplicaSets(snapshot)};
  for (Sizing sizing : plan.sizings) {
    if (sizing.next == sizing.set->size) continue;
    if (const std::optional<Withheld> reason = withholdFromSidecar(snapshot, sizing)) {
      plan.withheld.emplace_back(sizing.set, *reason);
      continue;
    }
    sizing.deadline = sizing.set->deadline;
    plan.resizes.push_back(sizing);
  }
  return plan;
}

// A release whose status is out of date must not move on by that status, but it still has to be scaled.
std::vector<Sizing> sizeAsController(const Snapshot& snapshot) {
  Snapshot judged = snapshot;
  judged.status.invalidSpec = !specProblem(snapshot).empty();
  judged.updateHeld = needsArgo(snapshot) || isReleaseOutdated(snapshot);
  std::vector<Sizing> sizings = sizeReplicaSets(judged);
  for (Sizing& sizing : sizings) {
    sizing.set = &snapshot.replicaSets[static_cast<std::size_t>(sizing.set - judged.replicaSets.data())];
  }
  return sizings;
}

std::vector<const ReplicaSet*> beyondHistoryLimit(const Snapshot& snapshot) {
  std::vector<const ReplicaSet*> surplus;
  Count kept = 0;
  for (const ReplicaSet& set : snapshot.replicaSets) {
    if (isReferenced(snapshot, set) || set.hash == snapshot.templateHash || !set.adopted) continue;
    if (++kept > snapshot.spec.revisionHistoryLimit && set.size == 0 && set.pods == 0)
      surplus.push_back(&set);
  }
  return surplus;
}

Plan planAsController(const Snapshot& snapshot) {
  const std::vector<Sizing> sizings = sizeAsController(snapshot);
  Progress next = progress(snapshot, sizings);
  reportHealth(snapshot, next);
  Plan plan{.wakeAt = next.wakeAt, .sizings = sizings};
  if (!next.status.invalidSpec) plan.deletions = beyondHistoryLimit(snapshot);
  plan.progress = std::move(next);

  for (const Sizing& sizing : sizings) {
    const ReplicaSet& set = *sizing.set;
    const bool stampIsStale = sizing.role != Role::Older && set.stamp != replicasOf(snapshot);
    if (sizing.next != set.size || sizing.deadline != set.deadline || stampIsStale || !set.adopted) {
      plan.resizes.push_back(sizing);
    }
    if (sizing.deadline > snapshot.now)
      plan.wakeAt = std::min(plan.wakeAt.value_or(Time::max()), *sizing.deadline);
  }
  return plan;
}

}  // namespace

Plan plan(const Snapshot& snapshot, Mode mode) {
  return mode == Mode::Sidecar ? planAsSidecar(snapshot) : planAsController(snapshot);
}

}  // namespace rollscale::rollout
