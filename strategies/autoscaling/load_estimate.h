#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "strategies/autoscaling/level_model.h"
#include "strategies/autoscaling/scatter.h"

namespace rollscale::autoscaling {

// What the scrapes of one metric have shown so far, in the terms of level_model.h.
struct LoadEstimate {
  struct Tracked {
    std::string hash;
    Count readyPods = 0;
    double trafficPerPod = 0;  // at the last scrape for which that was certain
  };

  std::vector<Tracked> revisions;  // parallel to the workload's
  Belief belief;                   // empty until the first scrape
  Scatter scatter;
  Time scrapedAt;
  Count scrapes = 0;
  std::array<double, 2> rises{};  // of the load in the last two scrapes, as parts of it
  bool warmUpSampled = false;     // on the newest revision
};

// Of the first revision, as a part of the target.
double idleCostIn(const LoadEstimate& estimate);
// Multiplies every level, for a new target.
void rescale(double factor, LoadEstimate& estimate);
// Follows the revisions that come and go. Call it before anything else, whenever they may have.
void trackRevisions(const Metric& metric, std::span<const Revision> revisions, LoadEstimate& estimate);
void learnScrape(const Metric& metric, std::span<const Revision> revisions, std::span<const Cohort> cohorts,
                 Time at, LoadEstimate& estimate);

}  // namespace rollscale::autoscaling
