#pragma once

#include <map>

#include "cli/dashboard/layout.h"
#include "reconciler/autoscaler/step.h"
#include "simulator/scenario/run.h"

namespace rollscale::cli {

// One workload, live. Its plots show what has been seen since its page was opened.
class WorkloadPages {
 public:
  explicit WorkloadPages(Fleet& fleet) : fleet_(fleet) {}
  void serve(const WorkloadName& workload, const Reply& reply);

 private:
  struct Gathered;
  struct Recording {
    Time started;
    Time viewed;
    sim::Outcome outcome;
  };

  Html render(const WorkloadName& workload, const Gathered& gathered);
  Html plot(const WorkloadName& workload, sim::Frame frame, const autoscaling::Tolerance& band);

  Fleet& fleet_;
  std::map<WorkloadName, Recording> recordings_;
};

}  // namespace rollscale::cli
