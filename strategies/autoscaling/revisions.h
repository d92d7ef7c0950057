#pragma once

#include <vector>

#include "strategies/autoscaling/workload.h"
#include "strategies/rollout/model.h"

namespace rollscale::autoscaling {

// The revisions whose pods an autoscaler reads: the active one for BlueGreen, else all that have pods.
std::vector<Revision> revisionsOf(const rollout::Snapshot& snapshot);

}  // namespace rollscale::autoscaling
