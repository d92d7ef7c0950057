#pragma once

#include "k8sclient/api/api.h"
#include "k8sclient/objects/object.h"
#include "strategies/bounds/overrides.h"

namespace rollscale {

// The patch that pins an Autoscaler, or without a pin, unpins it.
k8s::Request pinRequest(const k8s::Key& autoscaler, const std::optional<bounds::Pin>& pin);

}  // namespace rollscale
