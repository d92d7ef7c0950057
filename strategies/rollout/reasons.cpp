#include "strategies/rollout/reasons.h"

#include <fmt/format.h>

#include "strategies/rollout/canary_steps.h"
#include "strategies/rollout/facts.h"

namespace rollscale::rollout {
namespace {

std::string describeRelease(const Snapshot& snapshot) {
  const Status& status = snapshot.status;
  if (blueGreenOf(snapshot) && !activeSet(snapshot)) {
    return fmt::format(fmt::runtime(snapshot.serving.exists ? "Service {} selects none of its ReplicaSets"
                                                            : "Service {} is missing"),
                       snapshot.spec.servingService);
  }
  if (isAborted(snapshot)) return "aborted";
  if (isPromoted(status)) return "no update in progress";
  const Canary* canary = canaryOf(snapshot);
  if (!canary || !currentStep(status, *canary)) return "updating";
  return fmt::format("at step {} of {}", status.stepIndex.value_or(0) + 1, canary->steps.size());
}

std::string remaining(const Snapshot& snapshot, Time deadline) {
  return fmt::format("for {}s more",
                     std::chrono::ceil<std::chrono::seconds>(deadline - snapshot.now).count());
}

}  // namespace

std::string_view nameOf(Role role) {
  switch (role) {
    case Role::Active: return "active";
    case Role::Stable: return "stable";
    case Role::Preview: return "preview";
    case Role::Canary: return "canary";
    case Role::Latest: return "latest";
    case Role::Older: return "older";
  }
  return {};
}

std::string describeStrategy(const Snapshot& snapshot) {
  std::string text = blueGreenOf(snapshot) ? "BlueGreen" : "Canary";
  if (routingOf(snapshot)) text += " with traffic routing";
  text += ", " + describeRelease(snapshot);
  if (snapshot.spec.paused || (!snapshot.status.pauses.empty() && !isAborted(snapshot))) text += ", paused";
  if (snapshot.status.invalidSpec || !snapshot.spec.problem.empty()) text += ", invalid spec";
  return text;
}

std::string describeProgress(const Snapshot& snapshot) {
  if (isPromoted(snapshot.status)) return {};
  std::string text = fmt::format("release of {}: {}", snapshot.status.currentHash, describeRelease(snapshot));
  if (isAborted(snapshot)) return text;
  if (const Canary* canary = canaryOf(snapshot); canary && currentStep(snapshot.status, *canary))
    text += fmt::format(", weight {}", wantedWeight(snapshot, *canary));
  if (blueGreenOf(snapshot) && activeSet(snapshot))
    text += activeSet(snapshot) == currentSet(snapshot) ? ", and it is active" : ", and it is the preview";
  return text + (snapshot.spec.paused ? ", paused by hand" : "");
}

std::string describe(const Snapshot& snapshot, const Sizing& sizing) {
  const Count replicas = replicasOf(snapshot);
  const TrafficRouting* routing = routingOf(snapshot);
  const std::string weight =
      fmt::format("{}/{}", sizing.weight.value_or(0), routing ? routing->maxWeight : 100);
  switch (sizing.rule) {
    case Rule::Active:
      return fmt::format("the active Service selects it, so it runs all {} replicas", replicas);
    case Rule::RollbackTarget: return "it is the rollback target, so it keeps the full count";
    case Rule::Preview: return "the preview matches the full count, ready for the switch";
    case Rule::PreviewReplicaCount: return "previewReplicaCount fixes its size until promotion";
    case Rule::Latest: return "nothing is active, so the latest revision takes the full count";
    case Rule::StableWithoutService:
      return "the active Service is missing or has no hash, so stable keeps the full count";
    case Rule::Replaced: return "an older revision drains as newer pods become available";
    case Rule::Promoted:
      return fmt::format("it is the only revision in use, so it runs all {} replicas", replicas);
    case Rule::StepWeight:
      return fmt::format("{} canary weight {} of {} replicas",
                         sizing.role == Role::Stable ? "what remains after" : "the step's", weight, replicas);
    case Rule::CanaryScaleWeight:
      return fmt::format("setCanaryScale weight {} of {} replicas", weight, replicas);
    case Rule::CanaryScaleReplicas: return "setCanaryScale fixes its size";
    case Rule::FullStable: return "behind a traffic router, stable keeps the full count for an abort";
    case Rule::DynamicStable:
      return fmt::format(
          "dynamicStableScale: the larger of its recorded traffic weight {} and what remains after {}",
          recordedWeight(snapshot, *sizing.set), weight);
    case Rule::HaltedShare: return "the release is halted between steps, so it keeps its present share";
    case Rule::AbortedStable: return "the update was aborted, so stable takes back the full count";
    case Rule::AbortedHeld:
      return sizing.deadline ? "aborted: kept " + remaining(snapshot, *sizing.deadline) + ", then emptied"
                             : "aborted: kept, but never grown";
    case Rule::AbortedDrained: return "aborted: it drains as stable takes back the traffic";
    case Rule::StillReferenced: return "status, a Service or a router still names it";
    case Rule::AwaitingAnalysis: return "older revisions wait for the analysis";
    case Rule::ScaleDownDelay:
      return "kept " + remaining(snapshot, sizing.deadline.value_or(snapshot.now)) +
             " by the scale-down delay, then emptied";
    case Rule::Retired: return "retired";
  }
  return {};
}

std::string_view describe(Withheld reason) {
  switch (reason) {
    case Withheld::ReplicasUnset: return "spec.replicas is unset";
    case Withheld::NotAdopted: return "the Rollout does not own it yet";
    case Withheld::NoStable: return "no stable ReplicaSet is recorded yet";
    case Withheld::NoStamp: return "it has no desired-replicas annotation, so no controller has sized it";
    case Withheld::StampCurrent:
      return "the rollout controller has already seen this count, and owns the size";
    case Withheld::NotInRelease: return "older ReplicaSets are the rollout controller's to retire";
    case Withheld::Empty: return "it is empty and has no traffic, so starting it would advance the release";
    case Withheld::Aborted: return "after an abort only stable is raised";
    case Withheld::StatusOutdated: return "status may describe an earlier template or earlier steps";
    case Withheld::ReleaseMoving: return "a promotion is pending, so the step is about to change";
    case Withheld::OlderPodsRemain: return "older ReplicaSets still hold pods";
    case Withheld::Frozen: return "while paused or invalid, only ReplicaSets with traffic are raised";
    case Withheld::Decrease: return "during a release, lowering is left to the rollout controller";
  }
  return {};
}

}  // namespace rollscale::rollout
