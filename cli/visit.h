#pragma once

#include <functional>

#include "cli/commands.h"
#include "k8sclient/manifests/manifest.h"
#include "reconciler/autoscaler/evidence.h"

namespace rollscale::cli {

// One look through the operator's own caches, at a cluster or at files. Nothing is written.
struct Visit {
  Fleet& fleet;
  // Lets the clock run until the condition holds.
  std::function<void(const std::function<bool()>&)> wait;
  // Called once the answers are in, just before they are judged.
  std::function<void()> beforeJudging = [] {};

  [[nodiscard]] Cluster& cluster() const { return fleet.home().cluster; }
  // Whether every watch has been listed, or has failed.
  [[nodiscard]] bool isSettled() const;
  [[nodiscard]] std::vector<Evidence> gatherFor(const std::vector<AutoscalerPointer>& autoscalers,
                                                Wanted wanted = {}) const;
};

using Visitor = std::function<void(const Visit&)>;

void visitCluster(const CommonFlags& common, const Visitor& visitor);
// The files are served by an API server in memory, at the time `now`.
void visitFiles(const std::vector<k8s::Manifest>& files, const CommonFlags& scope, Time now,
                const Visitor& visitor);

}  // namespace rollscale::cli
