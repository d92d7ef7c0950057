#pragma once

#include <optional>

#include "reconciler/rollout/rollout_view.h"
#include "simulator/server/link.h"

namespace rollscale::sim {

// The truth about a server's Rollouts, with no watch to lag.
class Mirror {
 public:
  Mirror(ApiServer& server, k8s::Clock& clock);
  std::optional<RolloutView> view(const k8s::Key& rollout);

 private:
  Link link_;
  Cluster cluster_;
  k8s::Handle changes_;
};

}  // namespace rollscale::sim
