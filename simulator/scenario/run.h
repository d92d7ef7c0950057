#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reconciler/autoscaler/status.h"
#include "simulator/scenario/frames.h"
#include "simulator/scenario/scenario.h"

namespace rollscale::sim {

// Something that happened: an event of the scenario, a decision, or a change in a condition.
struct Entry {
  Duration at{};
  std::string label;  // a word for a plot; empty for a decision
  std::string text;
  std::optional<Count> from;  // these two only for a decision
  std::optional<Count> to;
};

struct Summary {
  double podHours = 0;
  Duration overloaded{};
  Count peakPods = 0;
  Count directionChanges = 0;
};

struct Outcome {
  std::string label;
  std::vector<Frame> frames;  // at most a few thousand, each with the peaks of its interval
  std::vector<Entry> timeline;
  Summary summary;
  std::map<std::string, autoscaling::Tolerance> bands;  // by pool
};

class SimulatedCluster;

struct Hooks {
  std::function<void(double)> onProgress;          // with the fraction that is done
  std::function<void(SimulatedCluster&)> onStart;  // with the cluster that holds the Autoscaler
  std::function<void(Duration, const Report&)> onReport;
};

// The short path hands samples to the operator without JSON, and never renews a watch. A scenario with an
// outage takes the long one. Both give the same outcome.
enum class Path : std::uint8_t { Short, Long };

// Plays a scenario through the production operator, under one of its policies.
Outcome play(const Scenario& scenario, const Contender& contender, const Hooks& hooks = {},
             Path path = Path::Short);

}  // namespace rollscale::sim
