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
  std::string metric;
  Duration startUp = std::chrono::seconds(30);  // as last measured
  Memory memory;
};

// Whether its amounts add up to a demand that more pods would share.
bool followsLoad(const autoscaling::Metric& metric);
// The first that does.
std::optional<std::size_t> metricToForecast(const autoscaling::Policy& policy);

// Takes in the present demand on that metric, if it can be seen.
Advice advise(const autoscaling::Policy& policy, std::size_t metric, const pools::Proposals& proposals,
              std::span<const pools::Member> members, Track& track, Time now);
// For one who has no fresh forecast, as after a restart. A recent one still stands, but adds no pods.
std::optional<Advice> carriedOver(const std::optional<Advice>& published, Count replicas, Time now);

}  // namespace rollscale::forecast
