#pragma once

#include "cli/survey/subject.h"
#include "reconciler/autoscaler/step.h"

namespace rollscale::cli {

// What a workload's own objects say.
struct Written {
  boost::json::value policy;  // its HPA's spec
  boost::json::value status;
  autoscaling::Requests requests;  // of its pod template
};

// Fills in a subject's bounds and what its pods use: as they are measured now, or else as its HPA last
// reported, or else at the target.
void measureUsage(const Reasoning& reasoning, const Written& written, Subject& subject);

}  // namespace rollscale::cli
