#pragma once

#include <vector>

#include "strategies/autoscaling/traffic.h"

namespace rollscale::autoscaling {

inline constexpr Duration kLongestWarmUp = std::chrono::minutes(4);

struct PodLevel {
  Count name = 0;    // a 31-bit hash
  double level = 0;  // 1 is the target
};

// Pods of one revision that became ready at about the same time.
struct Cohort {
  std::size_t revision = 0;  // its position among the workload's
  Duration readyFor{};       // in the middle of the samples' window
  Exposure exposure;
  std::vector<PodLevel> pods;

  [[nodiscard]] double size() const { return static_cast<double>(pods.size()); }
  [[nodiscard]] double level() const;
};

// The samples of one per-pod metric that say something about the load, grouped for the estimate.
struct Scrape {
  std::vector<Cohort> cohorts;  // oldest first
  Time began = Time::max();     // when the earliest sample's window did
  Duration window{};
  bool hasPodsWithinWarmUp = false;  // they are all that shows the load
};

Scrape groupSamples(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                    const TrafficHistory& traffic, Duration scrapeInterval, Time now);

}  // namespace rollscale::autoscaling
