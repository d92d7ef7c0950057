#pragma once

#include <optional>

#include "strategies/autoscaling/workload.h"

namespace rollscale::autoscaling {

// How one metric's timestamps have moved. It tells a source that has stopped from one that merely lags.
struct Freshness {
  std::optional<Time> stamp;  // the median of the last reading
  Time advancedAt;            // when that was first seen
  Duration interval{};        // between scrapes; zero until it has advanced
};

// Marks the samples that count as missing. Returns whether the reading is a scrape that has not been seen.
bool checkFreshness(Reading& reading, Freshness& freshness, Time now);

}  // namespace rollscale::autoscaling
