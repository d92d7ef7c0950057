#pragma once

#include "strategies/rollout/sizing.h"

// The delays that keep a ReplicaSet running after it has left a BlueGreen or traffic-routed release.
namespace rollscale::rollout {

// Keeps `heldSize` pods until the scale-down deadline. `held` counts the newer ReplicaSets that are kept.
Sizing retire(const Snapshot& snapshot, const ReplicaSet& set, Count heldSize, Count& held);

// Freezes an aborted ReplicaSet until stable is whole and the abort delay has passed.
// Returns nothing when no delay applies.
std::optional<Sizing> holdAborted(const Snapshot& snapshot, const ReplicaSet& set, Role role);

}  // namespace rollscale::rollout
