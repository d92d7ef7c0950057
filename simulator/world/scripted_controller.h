#pragma once

#include "simulator/world/mirror.h"

namespace rollscale::sim {

// Stands in for Argo Rollouts. It runs rollscale's own progression, but also routes traffic, passes every
// analysis at once, and like Argo applies no count to a paused canary or an invalid Rollout.
class ScriptedController {
 public:
  static constexpr std::string_view kManager = "rollouts-controller";

  ScriptedController(ApiServer& server, Mirror& mirror, k8s::Clock& clock);

  void setRunning(bool running);
  Duration reactionTime{20};

 private:
  void wake(Duration delay);
  void reconcile(const StoredPointer& object);
  bool route(const StoredPointer& object, const rollout::Snapshot& snapshot);

  ApiServer& server_;
  Mirror& mirror_;
  k8s::Clock& clock_;
  bool running_ = true;
  std::optional<Time> wakeAt_;
  k8s::Handle timer_;
  k8s::Handle changes_;
};

}  // namespace rollscale::sim
