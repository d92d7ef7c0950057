#pragma once

#include "cli/convert/conversion.h"

namespace rollscale::cli {

// An Autoscaler whose metricsFrom is this ScaledObject or HPA, or the ScaledObject that owns this HPA.
void convertToBorrower(const k8s::Manifest::Object& lender, Conversion& conversion);
// The command that hands the count back to what an Autoscaler borrows from, or takes it away.
std::string mutingCommand(std::string_view kind, const std::string& name, const std::string& ns, bool mute);
// An Autoscaler with a ScaledObject's triggers as its own metrics, if they can all be had without KEDA.
void convertWithoutKeda(const k8s::Manifest::Object& scaledObject, Conversion& conversion);

}  // namespace rollscale::cli
