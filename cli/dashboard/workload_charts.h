#pragma once

#include <deque>
#include <map>

#include "cli/html/chart.h"
#include "reconciler/history/pages.h"

namespace rollscale::cli {

// What one visit to a workload's page found.
struct LiveSample {
  Time at;
  std::map<std::string, Count> pods;  // by ReplicaSet
  Count replicas = 0;
  std::optional<double> cpuMillicores;  // of all its serving pods
  Sighting seen;
};
using LiveSamples = std::deque<LiveSample>;

// The count and the usage from an Autoscaler's history, carried on by the live samples.
std::vector<Chart> historyCharts(const StoredHistory& history, const LiveSamples& samples,
                                 const TimeAxis& axis, std::optional<Chart::Band> band);
// The pods and their CPU, as far back as there are samples.
std::vector<Chart> liveCharts(const LiveSamples& samples);

}  // namespace rollscale::cli
