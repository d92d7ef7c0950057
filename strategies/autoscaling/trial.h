#pragma once

#include <string>

#include "strategies/autoscaling/belief.h"
#include "strategies/autoscaling/traffic.h"

namespace rollscale::autoscaling {

// A candidate's load may be its own fault, so it may ask for only twice a count that is known to be needed.
struct Trial {
  std::string hash;
  double provenNeed = 0;
  double trafficPerPod = 0;  // the most that its pods have had since that was proven
  double level = 0;          // what they were last at with that
  // The same two, since the count reached the limit. Zero until then.
  double trafficAtLimit = 0;
  double levelAtLimit = 0;
};

struct TrialEvidence {
  std::string_view hash;
  Exposure exposure;
  double level = 0;
  Guess idle;
  double replicas = 0;
  double othersNeed = 0;         // what the other revisions with traffic ask for
  bool countSuffices = false;    // it is measured, and within the tolerance
  bool followsLoad = false;      // all its pods are measured, by something that cannot leak
  bool showsPresentPods = true;  // otherwise it is too early to say whether they have helped
};

// Carries the trial on, and returns the most that the candidate may ask for.
double limitOfTrial(const TrialEvidence& evidence, Trial& trial);
// Whether its idle cost alone is most of the target, so that it is right to name it.
bool isUnresponsive(Guess idle);

}  // namespace rollscale::autoscaling
