#pragma once

#include "strategies/rollout/model.h"

// What a canary's steps and limits ask for at this moment.
namespace rollscale::rollout {

struct Limits {
  Count maxTotal = 0;      // replicas + maxSurge
  Count minAvailable = 0;  // replicas - maxUnavailable
};
Limits limitsOf(const Canary& canary, Count replicas);

// Null when there are no steps or all are done.
const Step* currentStep(const Status& status, const Canary& canary);
// The traffic weight that the release wants for the current revision.
Count wantedWeight(const Snapshot& snapshot, const Canary& canary);
// The setCanaryScale step in force, if it overrides the traffic weight.
const CanaryScale* scaleOverride(const Snapshot& snapshot, const Canary& canary);

// A halted canary that had not reached its step must not get there by way of a scale change. It keeps the
// proportion that it had. `stepSizeAtStamp` is what the step asked for at the count it was last sized for.
std::optional<Count> haltedShare(const Snapshot& snapshot, const ReplicaSet& canary, Count stepSizeAtStamp);

}  // namespace rollscale::rollout
