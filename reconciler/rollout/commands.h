#pragma once

#include <cstdint>
#include <vector>

#include "k8sclient/api/api.h"
#include "reconciler/records/rollout_record.h"

namespace rollscale {

enum class RolloutCommand : std::uint8_t { Promote, PromoteFull, Abort, Retry };

// The patches that Argo's kubectl plugin sends, in order.
std::vector<k8s::Request> requestsFor(RolloutCommand command, const RolloutRecord& record);

}  // namespace rollscale
