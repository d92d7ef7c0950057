#pragma once

#include <string>
#include <vector>

#include "reconciler/metrics/usage_api.h"
#include "simulator/server/metrics_server.h"

namespace rollscale::sim {

// One cluster's last scrape of CPU and memory.
struct UsageSamples {
  struct Pod {
    std::string name;
    k8s::Interned<k8s::Labels> labels;
    k8s::Symbol container;
    std::int64_t cpuMilli = 0;
    std::int64_t memoryBytes = 0;
  };
  std::string ns;
  Time at;
  Duration window{};
  std::vector<Pod> pods;  // by name
};

// The long way to an operator: as JSON, through the API server.
void publish(const UsageSamples& samples, MetricsServer& server);
// The short way. It gives the answers that the long one would, after the same delay. It knows no outages.
std::unique_ptr<UsageApi> directlyFrom(const UsageSamples& samples, Cluster& asker, Duration latency);

}  // namespace rollscale::sim
