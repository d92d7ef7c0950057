#pragma once

#include <optional>
#include <string>
#include <vector>

#include "strategies/rollout/sizing.h"

namespace rollscale::rollout {

struct ServiceMove {
  std::string service;
  std::string hash;
};

// What a rollout controller does besides sizing. It takes one step, so each write is safe on its own.
struct Progress {
  // The number to give the spec's template: for a new ReplicaSet, or for one reused by a rollback.
  std::optional<std::int64_t> revision;
  std::vector<ServiceMove> moves;
  Status status;
  std::optional<Time> wakeAt;
};

// Why the release may not advance here, or empty: the spec is invalid.
std::string specProblem(const Snapshot& snapshot);
// Whether a release is wanted or under way that needs something only Argo can run.
bool needsArgo(const Snapshot& snapshot);
// Whether the template or the steps have changed since status was written.
bool isReleaseOutdated(const Snapshot& snapshot);

Progress progress(const Snapshot& snapshot, const std::vector<Sizing>& sizings);

}  // namespace rollscale::rollout
