#include "strategies/pools/bounds.h"

namespace rollscale::pools {

// A total that the pools cannot hold would be replicas that never exist.
Bounds effectiveBounds(const autoscaling::Policy& policy, std::span<const Pool> pools) {
  Bounds bounds{.minimum = {.origin = Bound::Origin::Pools}, .maximum = {.origin = Bound::Origin::Pools}};
  for (const Pool& pool : pools) {
    bounds.minimum.replicas += pool.minReplicas;
    bounds.maximum.replicas += pool.maxReplicas;
  }
  if (policy.minReplicas >= bounds.minimum.replicas) bounds.minimum = {.replicas = policy.minReplicas};
  if (policy.maxReplicas <= bounds.maximum.replicas) bounds.maximum = {.replicas = policy.maxReplicas};
  return bounds;
}

}  // namespace rollscale::pools
