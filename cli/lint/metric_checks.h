#pragma once

#include "cli/lint/finding.h"

namespace rollscale::cli {

// Metrics that would fail whatever the pods are.
void checkMetrics(const Declared& autoscaler, const autoscaling::Policy& policy, Findings& findings);
// Those that would fail on the pods of this workload's template.
void checkMetricsOn(const Declared& workload, const Declared& autoscaler, const autoscaling::Policy& policy,
                    const Inventory& inventory, Findings& findings);

}  // namespace rollscale::cli
