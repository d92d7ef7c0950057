#pragma once

#include "cli/dashboard/layout.h"

namespace rollscale::cli {

// The workloads whose name or kind has `filter` in it, in any case.
void serveOverview(Cluster& cluster, const std::string& filter, const Reply& reply);

}  // namespace rollscale::cli
