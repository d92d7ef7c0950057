#pragma once

#include <string>
#include <vector>

#include "k8sclient/objects/field.h"

namespace rollscale::cli {

// Says which of an HPA's metrics would stop when the HPA is deleted, because their adapter reads it.
std::vector<std::string> adapterWarnings(const k8s::Field& metadata, const k8s::Field& metrics);

}  // namespace rollscale::cli
