#include "reconciler/records/rollout_status.h"

#include <boost/json/value.hpp>

#include "k8sclient/objects/timestamp.h"

namespace rollscale {
namespace {

// On a full promotion Argo can record weights such as 200 and -100, which mean all and none.
rollout::Destination decodeDestination(const k8s::Field& destination) {
  return {.weight = std::max<Count>(destination["weight"].integer(-kMaxCount).value_or(0), 0),
          .hash = destination["podTemplateHash"].text()};
}

template <typename T>
boost::json::value unlessEmpty(const T& value) {
  return value == T{} ? boost::json::value() : boost::json::value(value);
}

boost::json::array encodeConditions(const std::vector<rollout::Condition>& conditions) {
  boost::json::array encoded;
  for (const rollout::Condition& condition : conditions) {
    encoded.push_back(boost::json::object{{"type", condition.type},
                                          {"status", condition.holds ? "True" : "False"},
                                          {"reason", condition.reason},
                                          {"message", condition.message},
                                          {"lastUpdateTime", k8s::formatTime(condition.updated)},
                                          {"lastTransitionTime", k8s::formatTime(condition.changed)}});
  }
  return encoded;
}

}  // namespace

rollout::Status decodeRolloutStatus(const k8s::Field& status) {
  const k8s::Field blueGreen = status["blueGreen"];
  const auto count = [&](std::string_view key) { return status[key].integer().value_or(0); };
  rollout::Status decoded{
      .currentHash = status["currentPodHash"].text(),
      .stableHash = status["stableRS"].text(),
      .stepsHash = status["currentStepHash"].text(),
      .stepIndex = status["currentStepIndex"].integer(),
      .activeHash = blueGreen["activeSelector"].text(),
      .previewHash = blueGreen["previewSelector"].text(),
      .previewCheckpoint = blueGreen["scaleUpPreviewCheckPoint"].flag(),
      .abort = status["abort"].flag(),
      .abortedAt = status["abortedAt"].time(),
      .promoteFull = status["promoteFull"].flag(),
      .controllerPause = status["controllerPause"].flag(),
      .counts = {.all = count("replicas"),
                 .updated = count("updatedReplicas"),
                 .ready = count("readyReplicas"),
                 .available = count("availableReplicas"),
                 .autoscaled = count("HPAReplicas")},
      .phase = status["phase"].text(),
      .message = status["message"].text(),
  };
  if (const k8s::Field weights = status["canary"]["weights"]) {
    decoded.weights = {.canary = decodeDestination(weights["canary"]),
                       .stable = decodeDestination(weights["stable"]),
                       .unverified = !weights["verified"].flag(true)};
    for (const k8s::Field& experiment : weights["additional"].items())
      decoded.weights->experiments += decodeDestination(experiment).weight;
  }
  for (const k8s::Field& pause : status["pauseConditions"].items()) {
    decoded.pauses.push_back(
        {.reason = pause["reason"].text(), .since = pause["startTime"].time().value_or(Time{})});
  }
  for (const k8s::Field& fields : status["conditions"].items()) {
    const std::string state = fields["status"].text();
    const auto& condition = decoded.conditions.emplace_back(
        rollout::Condition{.type = fields["type"].text(),
                           .holds = state == "True" || state == "true",
                           .reason = fields["reason"].text(),
                           .message = fields["message"].text(),
                           .updated = fields["lastUpdateTime"].time().value_or(Time{}),
                           .changed = fields["lastTransitionTime"].time().value_or(Time{})});
    decoded.invalidSpec |= condition.type == "InvalidSpec" && condition.holds;
  }
  return decoded;
}

boost::json::object encodeRolloutStatus(const rollout::Status& status, const Published& published) {
  boost::json::array pauses;
  for (const rollout::PauseCondition& pause : status.pauses) {
    pauses.push_back(
        boost::json::object{{"reason", pause.reason}, {"startTime", k8s::formatTime(pause.since)}});
  }
  return {
      {"observedGeneration", published.generation},
      {"workloadObservedGeneration", unlessEmpty(published.workloadGeneration)},
      {"selector", unlessEmpty(published.selector)},
      {"phase", status.phase},
      {"message", unlessEmpty(status.message)},
      {"currentPodHash", unlessEmpty(status.currentHash)},
      {"stableRS", unlessEmpty(status.stableHash)},
      {"currentStepHash", unlessEmpty(status.stepsHash)},
      {"currentStepIndex", status.stepIndex ? boost::json::value(*status.stepIndex) : nullptr},
      {"blueGreen",
       {{"activeSelector", unlessEmpty(status.activeHash)},
        {"previewSelector", unlessEmpty(status.previewHash)},
        {"scaleUpPreviewCheckPoint", unlessEmpty(status.previewCheckpoint)}}},
      {"abort", unlessEmpty(status.abort)},
      {"abortedAt", unlessEmpty(status.abortedAt ? k8s::formatTime(*status.abortedAt) : "")},
      {"promoteFull", unlessEmpty(status.promoteFull)},
      {"controllerPause", unlessEmpty(status.controllerPause)},
      {"pauseConditions", unlessEmpty(pauses)},
      {"replicas", unlessEmpty(status.counts.all)},
      {"updatedReplicas", unlessEmpty(status.counts.updated)},
      {"readyReplicas", unlessEmpty(status.counts.ready)},
      {"availableReplicas", unlessEmpty(status.counts.available)},
      {"HPAReplicas", unlessEmpty(status.counts.autoscaled)},
      {"conditions", encodeConditions(status.conditions)},
  };
}

}  // namespace rollscale
