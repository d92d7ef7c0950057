#pragma once

#include "strategies/rollout/sizing.h"

namespace rollscale::rollout {

std::vector<Sizing> sizeBlueGreen(const Snapshot& snapshot, const BlueGreen& strategy);

}  // namespace rollscale::rollout
