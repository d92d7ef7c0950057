#pragma once

#include <vector>

#include "strategies/autoscaling/workload.h"
#include "strategies/rollout/model.h"

namespace rollscale::autoscaling {

// The revisions whose pods an autoscaler reads: the active one for BlueGreen, else stable and all with pods.
std::vector<Revision> revisionsOf(const rollout::Snapshot& snapshot);
// Those of a Deployment, by its pods' template hashes. In a rolling update the newest is the candidate.
std::vector<Revision> revisionsOfDeployment(const std::string& name, const std::vector<Pod>& pods);

}  // namespace rollscale::autoscaling
