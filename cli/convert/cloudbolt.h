#pragma once

#include "cli/convert/conversion.h"

namespace rollscale::cli {

// An Auto-Scaling Config: each tier becomes an Autoscaler, and each of its environments a pool.
void convertCloudBolt(const k8s::Field& config, Conversion& conversion);

}  // namespace rollscale::cli
