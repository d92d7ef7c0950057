#pragma once

#include <optional>

#include "simulator/server/object_store.h"
#include "simulator/server/virtual_clock.h"

namespace rollscale::sim {

// The Deployment that owns a ReplicaSet, if one does.
std::optional<k8s::Key> deploymentOf(const Stored& replicaSet);

// Stands in for Kubernetes' Deployment controller: a ReplicaSet for each template, and rolling updates.
class DeploymentController {
 public:
  DeploymentController(ObjectStore& store, k8s::Clock& clock);

 private:
  void sync(const k8s::Key& key);

  ObjectStore& store_;
  k8s::TimerGroup timers_;
  k8s::Handle changes_;
};

}  // namespace rollscale::sim
