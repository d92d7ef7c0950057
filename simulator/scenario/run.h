#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reconciler/autoscaler/status.h"
#include "simulator/scenario/scenario.h"

namespace rollscale::sim {

struct GroupFrame {
  std::string name;  // the ReplicaSet, after its pool if there are several
  std::string role;
  Count pods = 0;
  Count ready = 0;
  double trafficShare = 0;
  std::optional<double> ratio;  // the highest usage over target among the metrics
};

struct Frame {
  Duration at{};
  double load = 0;
  Count replicas = 0;
  std::vector<GroupFrame> groups;
  bool overloaded = false;
};

// Something that happened: an event of the scenario, a decision, or a change in a condition.
struct Entry {
  Duration at{};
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
  std::vector<Frame> frames;  // thinned to a few thousand; the summary counts every moment
  std::vector<Entry> timeline;
  Summary summary;
  double toleranceLow = 0;
  double toleranceHigh = 0;
};

class SimulatedCluster;

struct Hooks {
  std::function<void(double)> onProgress;          // with the fraction that is done
  std::function<void(SimulatedCluster&)> onStart;  // with the cluster that holds the Autoscaler
  std::function<void(Duration, const Report&)> onReport;
};

// Plays a scenario through the production operator, under one of its policies.
Outcome play(const Scenario& scenario, const Contender& contender, const Hooks& hooks = {});

}  // namespace rollscale::sim
