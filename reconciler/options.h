#pragma once

#include <functional>
#include <string>

#include "k8sclient/objects/selector.h"
#include "reconciler/metrics/usage_api.h"
#include "strategies/rollout/plan.h"

namespace rollscale {

struct Options {
  rollout::Mode mode = rollout::Mode::Sidecar;
  std::string ns;  // empty for all namespaces
  k8s::Selector selector;
  std::string instanceId;
  bool dryRun = false;
  // Off when simulating the HPA controller, which keeps to its own period whenever samples arrive.
  bool followsScrapes = true;
  // Status of Autoscalers, Events and checkpoints. A scenario has neither restarts nor anyone to read them.
  bool keepsRecords = true;
  // A simulation hands its samples over as they are, and not as JSON.
  ConnectUsageApi usageApi = throughApiServer;
  // Another team's strategy goes here.
  std::function<rollout::Plan(const rollout::Snapshot&, rollout::Mode)> planner = rollout::plan;
  std::function<bool()> leading = [] { return true; };
  // Told how long a change of a Rollout's count took to reach its first ReplicaSet.
  std::function<void(Duration)> onReaction = [](Duration) {};
};

}  // namespace rollscale
