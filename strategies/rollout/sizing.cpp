#include "strategies/rollout/sizing.h"

#include <algorithm>

#include "strategies/rollout/basic_canary.h"
#include "strategies/rollout/blue_green.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/routed_canary.h"

namespace rollscale::rollout {

std::vector<Sizing> sizeReplicaSets(const Snapshot& snapshot) {
  if (const BlueGreen* blueGreen = blueGreenOf(snapshot)) return sizeBlueGreen(snapshot, *blueGreen);
  const auto& canary = std::get<Canary>(snapshot.spec.strategy);
  return canary.routing ? sizeRoutedCanary(snapshot, canary, *canary.routing)
                        : sizeBasicCanary(snapshot, canary);
}

Sizing sized(const ReplicaSet& set, Role role, Rule rule, Count size) {
  return {.set = &set, .role = role, .rule = rule, .target = size, .next = size};
}

const Sizing* findSizing(const std::vector<Sizing>& sizings, const ReplicaSet* set) {
  const auto found = std::ranges::find(sizings, set, &Sizing::set);
  return found == sizings.end() ? nullptr : &*found;
}

}  // namespace rollscale::rollout
