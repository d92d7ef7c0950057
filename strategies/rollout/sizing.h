#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "strategies/rollout/model.h"

namespace rollscale::rollout {

enum class Role : std::uint8_t { Active, Stable, Preview, Canary, Latest, Older };

// The rule that set a size.
enum class Rule : std::uint8_t {
  Active,
  RollbackTarget,
  Preview,
  PreviewReplicaCount,
  Latest,
  StableWithoutService,
  Replaced,
  Promoted,
  StepWeight,
  CanaryScaleWeight,
  CanaryScaleReplicas,
  FullStable,
  DynamicStable,
  HaltedShare,
  AbortedStable,
  AbortedHeld,
  AbortedDrained,
  StillReferenced,
  AwaitingAnalysis,
  ScaleDownDelay,
  Retired,
};

struct Sizing {
  const ReplicaSet* set = nullptr;  // points into the snapshot
  Role role = Role::Older;
  Rule rule = Rule::Retired;
  Count target = 0;              // where it settles at this step, once pods are available
  Count next = 0;                // the size that is safe to write now
  std::optional<Count> weight;   // the step weight that the rule used
  std::optional<Time> deadline;  // the scale-down deadline that it should carry
};

// Sizes every ReplicaSet of a Rollout by its strategy. The result is in write order.
std::vector<Sizing> sizeReplicaSets(const Snapshot& snapshot);

Sizing sized(const ReplicaSet& set, Role role, Rule rule, Count size);
const Sizing* findSizing(const std::vector<Sizing>& sizings, const ReplicaSet* set);

}  // namespace rollscale::rollout
