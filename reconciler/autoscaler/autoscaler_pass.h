#pragma once

#include "reconciler/autoscaler/checkpoint.h"
#include "reconciler/autoscaler/last_decision.h"
#include "reconciler/autoscaler/status.h"
#include "reconciler/autoscaler/stored_forecast.h"
#include "reconciler/executor.h"

namespace rollscale {

// What the operator keeps for one Autoscaler between passes.
struct AutoscalerState {
  AutoscalerMemory memory;
  CheckpointState checkpoint;
  StoredForecast storedForecast;
  bool recalled = false;  // the checkpoint has been read
  int failedRecalls = 0;
  std::optional<LastDecision> lastDecision;
  std::optional<BoundsStatus> announcedBounds;
  Duration statusWrittenAt{};
  std::size_t lastNotice = 0;  // a hash, so that a state that lasts is reported once
  bool metricsAreDue = true;
  bool statusInFlight = false;
};

struct AutoscalerContext {
  Fleet& fleet;
  PodClaims claims;
  bool dryRun = false;
  bool keepsRecords = true;
  std::function<void(const k8s::Key&)> saveSoon;
  std::function<void(const k8s::Key&)> syncForecastSoon;
  std::function<void(const Report&)> onReport;
};

// Gathers, steps, stores the checkpoint, writes each pool's scale, and reports.
std::unique_ptr<Pass> passOver(AutoscalerPointer autoscaler, std::shared_ptr<AutoscalerState> state,
                               AutoscalerContext& context);

}  // namespace rollscale
