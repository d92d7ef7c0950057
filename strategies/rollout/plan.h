#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "strategies/rollout/progression.h"
#include "strategies/rollout/sidecar.h"

namespace rollscale::rollout {

enum class Mode : std::uint8_t { Sidecar, Standalone };

// The writes for one pass, in order, with their reasons. It points into the snapshot that it was made from.
struct Plan {
  std::vector<Sizing> resizes;
  std::optional<Progress> progress;  // standalone only, like the rest
  std::vector<const ReplicaSet*> deletions;
  std::optional<Time> wakeAt;
  std::vector<Sizing> sizings;  // of every ReplicaSet, whether or not it is written
  std::vector<std::pair<const ReplicaSet*, Withheld>> withheld;
};

Plan plan(const Snapshot& snapshot, Mode mode);

}  // namespace rollscale::rollout
