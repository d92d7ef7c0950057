#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "simulator/harness/invariants.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/plan.h"
#include "tests/property/draw.h"

namespace rollscale::testing {
namespace {

// Any state at all, including those that no controller would leave.
rollout::Snapshot drawSnapshot() {
  const auto hash = [] { return std::to_string(draw(0, 2)); };
  rollout::Snapshot snapshot{.spec = {.replicas = draw(0, 30), .paused = draw(0, 3) == 3},
                             .status = {.currentHash = "0",
                                        .stableHash = hash(),
                                        .stepIndex = draw(0, 3),
                                        .abort = draw(0, 3) == 3,
                                        .promoteFull = draw(0, 5) == 5},
                             .templateHash = "0"};
  const Count kind = draw(0, 3);
  if (kind == 0) {
    snapshot.spec.strategy =
        rollout::BlueGreen{.previewReplicaCount = draw(0, 1) == 0 ? std::nullopt : std::optional(draw(0, 5))};
    snapshot.serving = {.exists = true, .hash = std::to_string(draw(0, 3))};
  } else {
    rollout::Canary canary{.steps = {{.weight = draw(0, 100)},
                                     {.scale = rollout::CanaryScale{.replicas = draw(0, 3)}},
                                     {.weight = draw(0, 100)}},
                           .maxSurge = {.value = draw(0, 4), .percent = false},
                           .maxUnavailable = {.value = draw(0, 60)}};
    if (kind > 1) {
      canary.routing = {.dynamicStableScale = kind == 3, .minPodsPerReplicaSet = draw(0, 3)};
      const Count weight = draw(0, 100);
      snapshot.status.weights = {.canary = {.weight = weight, .hash = hash()},
                                 .stable = {.weight = 100 - weight, .hash = snapshot.status.stableHash}};
    }
    snapshot.spec.strategy = canary;
  }
  for (const char* name : {"0", "1", "2"}) {
    const Count size = draw(0, 2) == 0 ? 0 : draw(0, 30);
    snapshot.replicaSets.push_back(
        {.name = name, .hash = name, .size = size, .available = draw(0, size + 1), .stamp = draw(0, 30)});
  }
  return snapshot;
}

RC_GTEST_PROP(Sizing, NoWriteFromAnyStateBreaksAPromise, (bool sidecar)) {
  const rollout::Snapshot snapshot = drawSnapshot();
  rollout::Snapshot world = snapshot;
  for (const rollout::Sizing& sizing :
       sidecar ? plan(snapshot, rollout::Mode::Sidecar).resizes : sizeReplicaSets(snapshot)) {
    rollout::ReplicaSet& set = world.replicaSets[std::stoul(sizing.set->name)];
    RC_ASSERT(sizing.next >= 0);
    if (sizing.next == set.size) continue;
    RC_ASSERT(harness::checkResize(world, set, sizing.next).value_or("") == std::string());
    set.available = std::min(lastingAvailable(set), sizing.next);
    set.size = sizing.next;
  }
}

RC_GTEST_PROP(Sizing, ASidecarSpendsItsTokenAndWritesOnlyWhatTheStrategySays, ()) {
  rollout::Snapshot snapshot = drawSnapshot();
  const std::vector<rollout::Sizing> sizings = sizeReplicaSets(snapshot);
  std::vector<const rollout::ReplicaSet*> written;
  for (const rollout::Sizing& write : plan(snapshot, rollout::Mode::Sidecar).resizes) {
    RC_ASSERT(write.next == findSizing(sizings, write.set)->next);
    RC_ASSERT(write.next > write.set->size || isPromoted(snapshot.status));
    written.push_back(write.set);
  }
  for (const rollout::ReplicaSet* set : written)
    snapshot.replicaSets[std::stoul(set->name)].stamp = snapshot.spec.replicas;
  for (const rollout::Sizing& write : plan(snapshot, rollout::Mode::Sidecar).resizes)
    RC_ASSERT(std::ranges::count(written, write.set) == 0);
}

}  // namespace
}  // namespace rollscale::testing
