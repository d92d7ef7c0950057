#include "reconciler/autoscaler/preview.h"

#include "reconciler/autoscaler/checkpoint.h"

namespace rollscale {

Reasoning previewStep(Fleet& fleet, const AutoscalerPointer& written, const Evidence& evidence,
                      PodClaims* claims) {
  const AutoscalerPointer& autoscaler =
      evidence.askedFor && written->metricsFrom ? evidence.askedFor : written;
  const Time now = fleet.home().cluster.clock.now();
  Observation observation = observe(fleet, *autoscaler, findTargets(fleet, *autoscaler), evidence, claims);
  observation.dryRun = true;
  AutoscalerMemory memory = recall(*autoscaler, evidence.checkpoint, now).memory;
  // What is shown is the state as it was read, even if the operator has written since.
  for (AutoscalerMemory::Workload& workload : memory.workloads) workload.leastVersion = 0;
  return stepAutoscaler(autoscaler, std::move(observation), std::move(memory), now).reasoning;
}

}  // namespace rollscale
