#pragma once

#include "cli/dashboard/layout.h"
#include "cli/dashboard/workload_charts.h"
#include "cli/dashboard/workloads.h"
#include "reconciler/autoscaler/fleet.h"

namespace rollscale::cli {

// One workload, live. It keeps what it has seen of the few that were last looked at.
class WorkloadPages {
 public:
  explicit WorkloadPages(Fleet& fleet) : fleet_(fleet) {}
  // `range` is how far back its history is drawn, such as 6h. By default that reaches the last change.
  void serve(const WorkloadName& name, const std::string& range, const Reply& reply);

 private:
  struct Gathered;

  Html render(const WorkloadName& name, const std::string& range, const Gathered& gathered);
  const LiveSamples& record(const WorkloadName& name, LiveSample sample);

  Fleet& fleet_;
  std::map<WorkloadName, LiveSamples> samples_;
};

}  // namespace rollscale::cli
