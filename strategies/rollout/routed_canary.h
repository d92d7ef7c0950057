#pragma once

#include "strategies/rollout/sizing.h"

namespace rollscale::rollout {

// A canary behind a traffic router: each side is sized for its weight, and surge does not limit it.
std::vector<Sizing> sizeRoutedCanary(const Snapshot& snapshot, const Canary& strategy,
                                     const TrafficRouting& routing);

}  // namespace rollscale::rollout
