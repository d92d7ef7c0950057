#include "strategies/pools/memory.h"

#include <algorithm>
#include <utility>

namespace rollscale::pools {

void confirmWrite(const autoscaling::Policy& policy, std::size_t pool, Memory& memory, Time now) {
  PoolMemory& written = memory.pools.at(pool);
  written.size = std::exchange(written.intendedSize, std::nullopt);
  written.starting = true;
  memory.landedAt = memory.steppedAt = now;
  const std::optional<Rescale> rescale = std::exchange(memory.pending, std::nullopt);
  if (!rescale) return;
  memory.asleep &= rescale->to == 0;
  memory.total = rescale->to == 0 ? std::nullopt : std::optional(rescale->to);
  // Pods that it wakes with stay for one window, like any others.
  if (rescale->from == 0) memory.history.recommendations = {{.at = now, .replicas = rescale->to}};
  recordScale(policy, rescale->from, rescale->to, memory.history, rescale->at);
  if (rescale->byLoad && rescale->from != rescale->to) memory.history.lastWrite = rescale->at;
}

void abandonWrite(std::size_t pool, Memory& memory) {
  memory.pools.at(pool).intendedSize.reset();
  if (std::ranges::none_of(memory.pools,
                           [](const PoolMemory& each) { return each.intendedSize.has_value(); }))
    memory.pending.reset();
}

}  // namespace rollscale::pools
