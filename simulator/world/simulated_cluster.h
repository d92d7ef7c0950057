#pragma once

#include <optional>

#include "reconciler/rollout/commands.h"
#include "simulator/world/deployment_controller.h"
#include "simulator/world/pod_controller.h"
#include "simulator/world/scripted_controller.h"

namespace rollscale::sim {

// A cluster without rollscale in it, and the things that people do to one.
class SimulatedCluster {
 public:
  SimulatedCluster(k8s::Clock& clock, PodController::StartUp startUp, bool publishPods)
      : server(clock),
        mirror(server, clock),
        pods(server.store, clock, std::move(startUp), publishPods),
        deployments(server.store, clock),
        controller(server, mirror, clock) {}

  void patch(const std::string& plural, const k8s::Key& key, const boost::json::value& patch,
             const std::string& manager = "kubectl");
  // Changes the pod template, which starts a release. The revision's name goes into an annotation on it.
  void deploy(const k8s::Key& workload, const std::string& revision, const std::string& plural = "rollouts");
  void command(const k8s::Key& rollout, RolloutCommand command);
  void createService(const k8s::Key& service);

  ApiServer server;
  Mirror mirror;
  PodController pods;
  DeploymentController deployments;
  ScriptedController controller;
};

// The name that deploy() gave to the revision that a ReplicaSet runs, or empty.
std::string revisionNameOf(const Stored& owner);

}  // namespace rollscale::sim
