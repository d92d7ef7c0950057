#pragma once

#include "strategies/rollout/sizing.h"

namespace rollscale::rollout {

// A canary without a traffic router: the share of pods is the share of traffic.
std::vector<Sizing> sizeBasicCanary(const Snapshot& snapshot, const Canary& strategy);

}  // namespace rollscale::rollout
