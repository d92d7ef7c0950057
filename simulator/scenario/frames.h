#pragma once

#include <optional>
#include <string>
#include <vector>

#include "strategies/units.h"

namespace rollscale::sim {

struct GroupFrame {
  std::string name;  // the ReplicaSet, after its pool if there are several
  std::string pool;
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
  // With a forecast, in pods needed: what it had expected for this moment, and what the samples
  // showed.
  std::optional<Count> forecast;
  std::optional<Count> needed;

  [[nodiscard]] Count pods() const;
};

// Makes one frame stand for a later one too, by keeping the higher of each figure. Its pods are those of the
// moment that had the most.
void keepPeaks(const Frame& later, Frame& frame);

}  // namespace rollscale::sim
