#pragma once

#include <string_view>

#include "strategies/rollout/model.h"

// Questions about a snapshot that several strategies ask.
namespace rollscale::rollout {

inline constexpr std::string_view kInconclusiveAnalysis = "InconclusiveAnalysisRun";

Count replicasOf(const Snapshot& snapshot);
const Canary* canaryOf(const Snapshot& snapshot);
const BlueGreen* blueGreenOf(const Snapshot& snapshot);
const TrafficRouting* routingOf(const Snapshot& snapshot);
bool hasRouter(const Snapshot& snapshot);

const ReplicaSet* findByHash(const Snapshot& snapshot, std::string_view hash);
// The ReplicaSet of the release that status describes. It is the stable one once promoted.
const ReplicaSet* currentSet(const Snapshot& snapshot);
const ReplicaSet* stableSet(const Snapshot& snapshot);
// The ReplicaSet that a BlueGreen Rollout's live active Service selects.
const ReplicaSet* activeSet(const Snapshot& snapshot);

// Status still counts pods that a smaller size has already condemned.
Count lastingAvailable(const ReplicaSet& set);
bool isPromoted(const Status& status);
// An abort means nothing unless there is another revision to go back to.
bool isAborted(const Snapshot& snapshot);
const PauseCondition* findPause(const Status& status, std::string_view reason);
// Paused by hand, inconclusive, invalid or held: the release must not advance.
bool isHalted(const Snapshot& snapshot);
// The router weight recorded for a ReplicaSet. Until one is recorded, stable has all the traffic.
Count recordedWeight(const Snapshot& snapshot, const ReplicaSet& set);
// Whether status, a router weight or a Service still names the ReplicaSet.
bool isReferenced(const Snapshot& snapshot, const ReplicaSet& set);

}  // namespace rollscale::rollout
