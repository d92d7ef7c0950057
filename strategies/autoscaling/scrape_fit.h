#pragma once

#include <span>

#include "strategies/autoscaling/belief.h"
#include "strategies/autoscaling/scatter.h"

namespace rollscale::autoscaling {

// How much of a move of traffic or pods the samples are taken to show.
enum class Progress : std::uint8_t { AsRecorded, All, Half, None };

// Takes one scrape's samples into a belief. Returns the logarithm of how likely they were.
double fitScrape(const Metric& metric, std::span<const Revision> revisions, std::span<const Cohort> cohorts,
                 const Scatter& scatter, Progress progress, Belief& belief);

}  // namespace rollscale::autoscaling
