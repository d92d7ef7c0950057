#pragma once

#include <cstdint>
#include <optional>

#include "strategies/rollout/sizing.h"

namespace rollscale::rollout {

// Why a sidecar leaves a size to the rollout controller.
enum class Withheld : std::uint8_t {
  ReplicasUnset,
  NotAdopted,
  NoStable,
  NoStamp,
  StampCurrent,
  NotInRelease,
  Empty,
  Aborted,
  StatusOutdated,
  ReleaseMoving,
  OlderPodsRemain,
  Frozen,
  Decrease,
};

// Whether status describes the template and steps that the spec has now.
bool isStatusCurrent(const Snapshot& snapshot);

// The one-shot rule. A stale stamp shows that the rollout controller has not yet applied the new count, and
// is spent by the write that corrects it, so the two can never keep overwriting each other.
// Returns nothing when a sidecar may write `sizing.next`.
std::optional<Withheld> withholdFromSidecar(const Snapshot& snapshot, const Sizing& sizing);

}  // namespace rollscale::rollout
