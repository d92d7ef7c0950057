#pragma once

#include "reconciler/executor.h"
#include "reconciler/rollout/rollout_step.h"

namespace rollscale {

// What the operator keeps for one Rollout between passes.
struct RolloutState {
  WriteLedger ledger;
  std::string lastNotice;  // so that a state that lasts is reported once
  std::optional<Duration> scaledAt;
  struct Failure {
    std::string write;
    std::string cause;
    Duration until{};
  } failure;                  // a cause can be worded anew each time, so the first wording stands for a while
  bool cacheInDoubt = false;  // a write may have landed that it does not show
  bool statusInFlight = false;
  bool yielded = false;
};

struct RolloutContext {
  Cluster& cluster;
  const Options& options;
  std::function<void(const k8s::Key&, const k8s::Response&)> onStatusReply;
};

// Plans from the cache, confirms against the server, plans again, and writes in order.
std::unique_ptr<Pass> passOver(std::shared_ptr<const RolloutRecord> record, RolloutState& state,
                               const RolloutContext& context);

}  // namespace rollscale
