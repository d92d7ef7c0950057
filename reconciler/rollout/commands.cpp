#include "reconciler/rollout/commands.h"

#include <fmt/core.h>

#include "reconciler/names.h"
#include "strategies/rollout/facts.h"

namespace rollscale {
namespace {

// The members of the status patch, or empty if there is nothing to patch.
std::string promotion(const RolloutRecord& record) {
  const rollout::Status& status = record.status;
  const auto* canary = std::get_if<rollout::Canary>(&record.spec.strategy);
  const bool inconclusive = findPause(status, rollout::kInconclusiveAnalysis) && status.controllerPause;
  if (!canary || canary->steps.empty() || (!status.pauses.empty() && !inconclusive)) {
    return status.pauses.empty() ? "" : R"("pauseConditions":null)";
  }
  return fmt::format(R"("pauseConditions":null,{}"currentStepIndex":{})",
                     inconclusive ? R"("controllerPause":false,)" : "",
                     std::min<Count>(status.stepIndex.value_or(0) + 1, std::ssize(canary->steps)));
}

}  // namespace

std::vector<k8s::Request> requestsFor(RolloutCommand command, const RolloutRecord& record) {
  std::string status;
  switch (command) {
    case RolloutCommand::Promote: status = promotion(record); break;
    case RolloutCommand::PromoteFull:
      status = record.status.currentHash == record.status.stableHash ? "" : R"("promoteFull":true)";
      break;
    case RolloutCommand::Abort: status = R"("abort":true)"; break;
    case RolloutCommand::Retry: status = R"("abort":false)"; break;
  }
  std::vector<k8s::Request> requests;
  if (!status.empty()) {
    requests.push_back({.method = k8s::Method::Patch,
                        .path = names::rollouts().object(record.meta.key(), "status"),
                        .body = R"({"status":{)" + status + "}}"});
  }
  if (record.spec.paused && (command == RolloutCommand::Promote || command == RolloutCommand::PromoteFull)) {
    requests.push_back({.method = k8s::Method::Patch,
                        .path = names::rollouts().object(record.meta.key()),
                        .body = R"({"spec":{"paused":false}})"});
  }
  return requests;
}

}  // namespace rollscale
