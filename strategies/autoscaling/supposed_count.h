#pragma once

#include "strategies/autoscaling/proposal.h"

namespace rollscale::autoscaling {

// Turns the HPA's proposal for the pods that run into one for a count that is only supposed, by spreading all
// but `idle`, a part of the target, over that many. It does nothing where the count is the actual one.
void restateForSupposedCount(const Policy& policy, const Metric& metric, const Workload& workload,
                             double idle, Proposal& proposal);

}  // namespace rollscale::autoscaling
