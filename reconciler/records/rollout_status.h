#pragma once

#include "reconciler/records/rollout_record.h"

namespace rollscale {

rollout::Status decodeRolloutStatus(const k8s::Field& status);
// A merge patch for the status section, which clears whatever is empty.
boost::json::object encodeRolloutStatus(const rollout::Status& status, const Published& published);

}  // namespace rollscale
