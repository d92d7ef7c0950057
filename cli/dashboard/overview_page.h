#pragma once

#include "cli/dashboard/layout.h"

namespace rollscale::cli {

// Rollouts and Autoscalers whose names contain `filter`, with whatever needs attention first.
Page overviewPage(Cluster& cluster, const std::string& filter);

}  // namespace rollscale::cli
