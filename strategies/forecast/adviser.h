#pragma once

#include <span>
#include <string>

#include "strategies/forecast/advice.h"
#include "strategies/forecast/forecast.h"
#include "strategies/pools/proposals.h"

// The forecast as a stage of the decision: from samples to demand, and from a forecast of that to pods.
namespace rollscale::forecast {

// What is kept of one metric's demand.
struct Track {
  std::string subject;                          // the workloads and the metric
  Duration startUp = std::chrono::seconds(30);  // as last measured
  Memory memory;
  // These are not stored.
  std::optional<Time> otherSubjectSince;
  Minute peakReadAt = 0;
  double peak = 0;  // of the days before the last
};

// What one pass knows.
struct Present {
  const autoscaling::Policy& policy;
  std::size_t metric = 0;
  const pools::Proposals& proposals;
  std::span<const pools::Member> members;
  std::span<const pools::PoolMemory> learned;  // parallel to the members
  bool isPinnedUp = false;
};

// Whether its amounts add up to a demand that more pods would share.
bool followsLoad(const autoscaling::Metric& metric);
// The first that does.
std::optional<std::size_t> metricToForecast(const autoscaling::Policy& policy);

// Whether the track is of this subject. One of another is begun again, unless that is soon undone.
bool follow(const std::string& subject, Track& track, Time now);
// Takes in the present demand, if it can be seen.
Advice advise(const Present& present, Track& track, Time now);
// For one who has no fresh forecast, as after a restart. A recent one still stands, but adds no pods.
std::optional<Advice> carriedOver(const std::optional<Advice>& published, Count replicas, Time now);

}  // namespace rollscale::forecast
