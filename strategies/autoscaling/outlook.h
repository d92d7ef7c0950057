#pragma once

#include "strategies/autoscaling/load_estimate.h"

namespace rollscale::autoscaling {

// How far the mean of one scrape can be from the truth, as a part of it.
double noiseOfMean(const LoadEstimate& estimate, Count replicas);
// From 0 for scrapes that come with every pass, to 1 for those at every second pass or slower.
double slownessOf(const Scrape& scrape);
// How many times the load that was measured there will be by the time that new pods are ready.
double growthAhead(const Workload& workload, const Scrape& scrape, const LoadEstimate& estimate);

}  // namespace rollscale::autoscaling
