#pragma once

#include "cli/convert/conversion.h"
#include "k8sclient/objects/object.h"
#include "strategies/autoscaling/policy.h"

namespace rollscale::cli {

// An Autoscaler whose metricsFrom is this ScaledObject or HPA, or the ScaledObject that owns this HPA.
void convertToBorrower(const k8s::Manifest::Object& lender, Conversion& conversion);
// The command that gives a ScaledObject or an HPA this behavior's selectPolicy, which mutes or un-mutes it.
std::string policyPatchCommand(std::string_view kind, const k8s::Key& object,
                               const autoscaling::Behavior& behavior);
// The HPA's metric for a trigger of type cpu or memory.
boost::json::object metricOfResourceTrigger(const k8s::Field& trigger);
// An Autoscaler with a ScaledObject's triggers as its own metrics, if they can all be had without KEDA.
void convertWithoutKeda(const k8s::Manifest::Object& scaledObject, Conversion& conversion);

}  // namespace rollscale::cli
