#pragma once

#include <optional>
#include <span>
#include <string>

#include "strategies/units.h"

namespace rollscale::pools {

// Percentages of the CPU request. An absent one is off.
struct Thresholds {
  std::optional<Count> cpuMax;
  std::optional<Count> cpuMin;
  Count scaleBy = 1;
};

struct Pool {
  std::string name;
  std::string cluster;  // empty for this one
  std::string targetName;
  Count weight = 1;
  Count minReplicas = 0;
  Count maxReplicas = kMaxCount;
  std::optional<std::size_t> burstInto;  // an index among the pools, which form no cycle
  std::optional<Thresholds> thresholds;  // on all of an Autoscaler's pools or on none
};

}  // namespace rollscale::pools
