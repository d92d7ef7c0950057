#include "strategies/autoscaling/trial.h"

#include <algorithm>
#include <cmath>

namespace rollscale::autoscaling {
namespace {

constexpr double kTrialGrowth = 2;
// Traffic for each pod must fall to this part of what it was before its effect can be told from noise.
constexpr double kTellingThinning = 0.75;
constexpr double kHighestResponsiveIdle = 0.8;
constexpr double kTellingClimb = 1.25;

// Rising load hides the relief in the levels, and falling load misleads the estimate, so either may show it.
bool morePodsHelped(const TrialEvidence& evidence, const Trial& trial) {
  const Exposure& exposure = evidence.exposure;
  if (exposure.mostPerPod >= trial.trafficPerPod) return false;
  const double thinning = exposure.likeliestPerPod / trial.trafficPerPod;
  if (thinning >= kTellingThinning) return false;
  const double impliedIdle = (evidence.level - (trial.level * thinning)) / (1 - thinning);
  return std::min(evidence.idle.shifted(1), impliedIdle) < kHighestResponsiveIdle;
}

// A steady climb in load can cancel the relief exactly. It shows once the count stands still.
bool climbedAtLimit(const TrialEvidence& evidence, Trial& trial) {
  if (!evidence.followsLoad || evidence.replicas < std::floor(kTrialGrowth * trial.provenNeed)) return false;
  if (evidence.exposure.mostPerPod > trial.trafficAtLimit) {
    trial.trafficAtLimit = evidence.exposure.mostPerPod;
    trial.levelAtLimit = 0;
  }
  if (evidence.exposure.leastPerPod < evidence.exposure.mostPerPod) return false;
  if (trial.levelAtLimit == 0) trial.levelAtLimit = evidence.level;
  return evidence.level > kTellingClimb * trial.levelAtLimit;
}

}  // namespace

double limitOfTrial(const TrialEvidence& evidence, Trial& trial) {
  if (trial.hash != evidence.hash ||
      (evidence.showsPresentPods &&
       (evidence.countSuffices || morePodsHelped(evidence, trial) || climbedAtLimit(evidence, trial))))
    trial = {.hash = std::string(evidence.hash), .provenNeed = evidence.replicas};
  trial.provenNeed = std::max(trial.provenNeed, evidence.othersNeed);
  if (evidence.exposure.readyPods > 0 && evidence.exposure.likeliestPerPod >= trial.trafficPerPod) {
    trial.trafficPerPod = evidence.exposure.likeliestPerPod;
    trial.level = evidence.level;
  }
  return std::max(std::floor(kTrialGrowth * trial.provenNeed), evidence.replicas);
}

bool isUnresponsive(Guess idle) {
  return idle.shifted(-1) > 0.6;
}

}  // namespace rollscale::autoscaling
