#pragma once

#include <span>
#include <vector>

#include "strategies/pools/pool.h"

namespace rollscale::pools {

// Divides a total by weight within each pool's bounds, filling a pool before the one that it bursts into.
// Raising the total never shrinks a pool. Bounds win over the total.
std::vector<Count> divide(Count total, std::span<const Pool> pools);

}  // namespace rollscale::pools
