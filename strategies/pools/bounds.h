#pragma once

#include <cstdint>
#include <span>

#include "strategies/autoscaling/policy.h"
#include "strategies/pools/pool.h"

namespace rollscale::pools {

struct Bound {
  enum class Origin : std::uint8_t { Spec, Pools };
  Count replicas = 0;
  Origin origin = Origin::Spec;
};

struct Bounds {
  Bound minimum;
  Bound maximum;
};

// The bounds on the total that apply, and where each comes from.
Bounds effectiveBounds(const autoscaling::Policy& policy, std::span<const Pool> pools);

}  // namespace rollscale::pools
