#pragma once

#include <boost/json/value.hpp>

#include "k8sclient/objects/field.h"

namespace rollscale::cli {

// The HPA that KEDA would make from this ScaledObject's spec, as far as a survey needs it: any trigger but
// CPU and memory becomes a metric of traffic with an arbitrary target. Throws InputError.
boost::json::value hpaSpecOfScaledObject(const k8s::Field& spec);

}  // namespace rollscale::cli
