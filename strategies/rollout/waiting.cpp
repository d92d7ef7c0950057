#include "strategies/rollout/waiting.h"

#include <fmt/core.h>

#include "strategies/rollout/canary_steps.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/sizing.h"

namespace rollscale::rollout {
namespace {

// Nothing for a pause that only a promotion ends.
std::optional<Duration> lengthOfPause(const Snapshot& snapshot) {
  if (const BlueGreen* blueGreen = blueGreenOf(snapshot))
    return blueGreen->autoPromotionEnabled ? std::optional(blueGreen->autoPromotionDelay) : std::nullopt;
  const Step* step = currentStep(snapshot.status, *canaryOf(snapshot));
  return step && step->pause ? step->pause->duration : std::nullopt;
}

std::string describePause(const Snapshot& snapshot, const PauseCondition& pause) {
  if (pause.reason.starts_with("Inconclusive"))
    return "a promote or an abort, after an inconclusive analysis";
  const std::optional<Duration> length = lengthOfPause(snapshot);
  if (!length) return "a promote";
  const auto left = std::chrono::ceil<std::chrono::seconds>(pause.since + *length - snapshot.now).count();
  return left > 0 ? fmt::format("its pause to end, in {}s", left) : "its controller, since the pause is over";
}

std::string describeMissingPods(const Snapshot& snapshot) {
  for (const Sizing& sizing : sizeReplicaSets(snapshot)) {
    const ReplicaSet& set = *sizing.set;
    if (set.available >= sizing.target) continue;
    return fmt::format("pods of {}, where {} of {} are available{}", set.name, set.available, sizing.target,
                       set.failure.empty() ? "" : ": " + set.failure);
  }
  return {};
}

}  // namespace

std::string describeWeights(const Snapshot& snapshot) {
  const Canary* canary = canaryOf(snapshot);
  if (isPromoted(snapshot.status) || !stableSet(snapshot) || !currentSet(snapshot)) return {};
  if (!canary) return activeSet(snapshot) ? "All traffic goes to " + activeSet(snapshot)->name : "";
  const Count full = canary->routing ? canary->routing->maxWeight : 100;
  const std::string asked =
      fmt::format("The canary's weight is to be {}/{}", wantedWeight(snapshot, *canary), full);
  if (!hasRouter(snapshot)) return asked + ", and traffic follows the pods";
  return fmt::format("{}, and the router has {} for it and {} for stable", asked,
                     recordedWeight(snapshot, *currentSet(snapshot)),
                     recordedWeight(snapshot, *stableSet(snapshot)));
}

std::string describeWait(const Snapshot& snapshot) {
  const Status& status = snapshot.status;
  if (isPromoted(status) && !snapshot.spec.paused) return {};
  if (status.currentHash.empty()) return "a rollout controller, since none has acted on it";
  if (!snapshot.spec.problem.empty()) return "its spec to be mended";
  if (status.invalidSpec) return "its spec to be mended: " + status.message;
  if (isAborted(snapshot)) return "a retry or a new revision";
  if (snapshot.spec.paused) return "spec.paused to be cleared, as promote does";
  if (!status.pauses.empty()) return describePause(snapshot, status.pauses[0]);
  if (std::string pods = describeMissingPods(snapshot); !pods.empty()) return pods;
  if (status.weights && status.weights->unverified) return "the router to confirm the weights";
  const Step* step = canaryOf(snapshot) ? currentStep(status, *canaryOf(snapshot)) : nullptr;
  if (step && !step->weight && !step->scale && !step->pause)
    return "Argo to finish the step's analysis, experiment or route";
  return "its controller's next move" + (status.message.empty() ? "" : ": " + status.message);
}

}  // namespace rollscale::rollout
