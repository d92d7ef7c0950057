#pragma once

#include "strategies/rollout/progression.h"

namespace rollscale::rollout {

// The pods that an autoscaler should read: the active ReplicaSet's, else all.
Count autoscaledPods(const Snapshot& snapshot);

// Fills in the counts, phase and conditions of `progress.status`, and applies the progress deadline.
void reportHealth(const Snapshot& snapshot, Progress& progress);

// The API server's answer to a write that the release cannot do without.
struct Refusal {
  bool ofCreation = false;  // of the new ReplicaSet, and not of a size
  std::string message;
};
// The status of a release that has not moved on, for that reason.
Status statusAfter(const Refusal& refusal, const Snapshot& snapshot);

}  // namespace rollscale::rollout
