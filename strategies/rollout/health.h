#pragma once

#include "strategies/rollout/progression.h"

namespace rollscale::rollout {

// The pods that an autoscaler should read: the active ReplicaSet's, else all.
Count autoscaledPods(const Snapshot& snapshot);

// Fills in the counts, phase and conditions of `progress.status`, and applies the progress deadline.
void reportHealth(const Snapshot& snapshot, Progress& progress);

}  // namespace rollscale::rollout
