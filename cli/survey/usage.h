#pragma once

#include "cli/survey/subject.h"
#include "reconciler/autoscaler/step.h"

namespace rollscale::cli {

// Fills in a subject's bounds and what its pods use: as they are measured now, or else as its HPA last
// reported, or else at the target. `templateRequests` stand in where no pod is known.
void measureUsage(const Reasoning& reasoning, const autoscaling::Requests& templateRequests,
                  Subject& subject);

}  // namespace rollscale::cli
