#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "strategies/pools/pool.h"

namespace rollscale::pools {

enum class Cause : std::uint8_t {
  Share,
  AwaitingReceiver,
  Unreachable,
  Held,
  Bounds,
  AboveThreshold,
  BelowThreshold,
  Burst,
  Full,
  WouldOverload,
  WithinThresholds,
  Settling,
};

struct Step {
  Count replicas = 0;
  Cause cause = Cause::Share;
};

struct Gauge {
  Count replicas = 0;
  std::optional<Count> cpu;  // absent until a sample shows the effect of the last step
  bool complete = true;      // every pod is ready and measured
  bool writable = true;
};

// One step for each pool. The total stays within `least` and `most`, the Autoscaler's own bounds.
std::vector<Step> stepByThresholds(std::span<const Pool> pools, std::span<const Gauge> gauges, Count least,
                                   Count most);

}  // namespace rollscale::pools
