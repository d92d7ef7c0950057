#pragma once

#include <span>

#include "strategies/autoscaling/workload.h"

namespace rollscale::autoscaling {

// How long the serving pods took from their start to being ready.
std::optional<Duration> medianStartUp(std::span<const Pod> pods);

}  // namespace rollscale::autoscaling
