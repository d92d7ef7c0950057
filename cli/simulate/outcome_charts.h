#pragma once

#include "cli/html/chart.h"
#include "simulator/scenario/run.h"

namespace rollscale::cli {

// The policies together: their pods, their busiest revisions, and the load.
std::vector<Chart> comparisonCharts(const std::vector<sim::Outcome>& outcomes, const TimeAxis& axis);
// One policy's pods and usage by revision, on the same scales as all the others'.
std::vector<Chart> policyCharts(const sim::Outcome& outcome, const std::vector<sim::Outcome>& all,
                                const TimeAxis& axis);

}  // namespace rollscale::cli
