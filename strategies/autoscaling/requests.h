#pragma once

#include <optional>
#include <span>
#include <string>

#include "strategies/autoscaling/workload.h"

namespace rollscale::autoscaling {

struct PodRequest {
  Milli amount = 0;
  std::string failure;
  std::string lackingContainer;  // if that is the cause
};

// What a Utilization target is a percentage of: the pod's request or flavor, never its limit.
PodRequest requestOf(const Pod& pod, const Metric& metric, const Policy& policy);

// A pod's usage from its containers'. Nothing if a container that counts has no figure.
std::optional<Milli> usageOf(std::span<const Container> containers, const Metric& metric,
                             const Policy& policy);

}  // namespace rollscale::autoscaling
