#pragma once

#include <map>
#include <mutex>

#include "k8sclient/objects/object.h"
#include "tests/support/control_plane.h"

namespace rollscale::testing {

struct PodUsage {
  std::int64_t cpuMilli = 0;
  std::int64_t memoryBytes = 0;
};

// A real metrics-server, and the one node's kubelet that it scrapes.
class RealMetricsServer {
 public:
  RealMetricsServer(const std::string& program, ControlPlane& plane);

  [[nodiscard]] unsigned port() const { return port_.number(); }
  // Each scrape finds that the pods have used this much since the one before.
  void setUsage(std::map<k8s::Key, PodUsage> usage);

 private:
  std::string countersAt(Time now);

  std::mutex mutex_;
  std::map<k8s::Key, PodUsage> usage_;
  std::map<k8s::Key, double> cpuSeconds_;
  Time scrapedAt_;
  Time startedAt_;
  TestServer kubelet_;
  ReservedPort port_;
  std::optional<Process> process_;
};

}  // namespace rollscale::testing
