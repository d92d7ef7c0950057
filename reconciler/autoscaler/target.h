#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reconciler/autoscaler/fleet.h"

namespace rollscale {

// The workload behind one pool. It points into the caches, so it is good only until they next change.
struct Target {
  Site* site = nullptr;
  WorkloadName name;
  k8s::Resource resource;
  bool loading = false;            // a first list or a discovery is under way
  std::string problem;             // why it cannot be read
  Scalables* scalables = nullptr;  // null for a Rollout
  bool scaleIsStale = false;
  k8s::Version version = 0;
  std::optional<Count> replicas;  // a Rollout's may be unset
  Count statusReplicas = 0;
  std::string replicasManager;
  bool held = false;
  k8s::Selector selector;
  std::string selectorProblem;
  std::vector<autoscaling::Revision> revisions;
  bool hasPreview = false;
  bool weightsUnverified = false;

  [[nodiscard]] k8s::Key key() const { return {.space = name.space, .name = name.name}; }
  [[nodiscard]] bool isDeployment() const { return name.kind == "Deployment" && name.group == "apps"; }
  [[nodiscard]] std::string_view revisionLabel() const;
  [[nodiscard]] bool isReadable() const { return !loading && problem.empty(); }
};

std::vector<Target> findTargets(Fleet& fleet, const AutoscalerRecord& autoscaler);
std::vector<const PodRecord*> podsOf(const Target& target, const AutoscalerRecord& autoscaler);
// Reads the target again from the server. `done` is given the problem, if there is one.
void reread(const Target& target, std::function<void(const std::string&)> done);
// Takes in a reply from the /scale of something other than a Rollout.
bool absorbScale(Scalables& scalables, const k8s::Response& response);

}  // namespace rollscale
