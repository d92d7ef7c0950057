#pragma once

#include "strategies/pools/allocation.h"

namespace rollscale::pools {

// The count that an observer would have reached, had it been in charge. Decisions for the real count never
// read it, so no estimate leads to a write.
struct Shadow {
  Count replicas = 0;
  autoscaling::History history;
  std::vector<autoscaling::Trial> trials;  // parallel to the metrics; not stored
};

// Decides from the shadow's count instead of the member's, and moves the shadow there. Neither count may be
// 0. `learned` has already taken in the member's samples.
Allocation allocateInShadow(const autoscaling::Policy& policy, const bounds::Bounds& bounds, const Pool& pool,
                            Member member, autoscaling::WorkloadMemory learned, Count floor, Shadow& shadow,
                            Time now);

}  // namespace rollscale::pools
