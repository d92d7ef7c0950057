#pragma once

#include <string>

#include "strategies/rollout/model.h"

// Where a release stands, in words.
namespace rollscale::rollout {

// How traffic is meant to be shared. It is empty at rest.
std::string describeWeights(const Snapshot& snapshot);
// What must happen for the release to go on, to follow "It waits for". It is empty if there is no release.
std::string describeWait(const Snapshot& snapshot);

}  // namespace rollscale::rollout
