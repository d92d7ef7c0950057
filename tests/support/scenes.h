#pragma once

#include <string>
#include <vector>

#include "simulator/scenario/run.h"

namespace rollscale::testing {

// A simulated release of one workload, whose pods request 100m and 100Mi.
struct Scene {
  std::string strategy;  // a Rollout's; empty for a Deployment
  std::string policy;    // the Autoscaler's further fields
  Count replicas = 10;
  std::string load;
  std::string pods;    // costs, as the fields of a YAML mapping
  std::string canary;  // those that differ in the new revision
  std::string events;
  std::string more;             // further fields of the scenario
  std::string deployAt = "1m";  // empty for no release
  std::string duration = "30m";
};

sim::Scenario scenarioOf(const Scene& scene);
// The stock HPA's outcome, then RolloutAware's.
std::vector<sim::Outcome> playBoth(const Scene& scene);
sim::Outcome playStock(const Scene& scene);
sim::Outcome playOurs(const Scene& scene);
// Its timeline, to show with a failure.
std::string story(const sim::Outcome& outcome);
const sim::Frame& frameAt(const sim::Outcome& outcome, Duration at);
std::pair<Count, Count> rangeOfCounts(const sim::Outcome& outcome);
// `steps` come first, then each weight with a pause of this many minutes.
std::string canaryYaml(const std::string& fields, const std::vector<int>& weights, int minutes,
                       const std::string& steps = "");

inline constexpr const char* kRouted =
    "trafficRouting: {smi: {}}, stableService: NAME-main, canaryService: NAME-next, ";

}  // namespace rollscale::testing
