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
  bool cacheIsBehind = false;
  k8s::Version version = 0;
  std::optional<Count> replicas;  // a Rollout's may be unset
  Count statusReplicas = 0;
  std::string replicasManager;
  WriteHold hold;
  k8s::Selector selector;
  std::string selectorProblem;
  std::vector<autoscaling::Revision> revisions;
  bool hasPreview = false;
  bool weightsUnverified = false;
  bool midRelease = false;
  std::string release;  // how far a Rollout's has got

  [[nodiscard]] k8s::Key key() const { return {.ns = name.ns, .name = name.name}; }
  [[nodiscard]] bool isDeployment() const { return name.kind == "Deployment" && name.group == "apps"; }
  [[nodiscard]] std::string_view revisionLabel() const;
  [[nodiscard]] bool isReadable() const { return !loading && problem.empty(); }
};

std::vector<Target> findTargets(Fleet& fleet, const AutoscalerRecord& autoscaler);
std::vector<const PodRecord*> podsOf(const Target& target, const AutoscalerRecord& autoscaler);
// Whether it has a ReplicaSet with this hash, in use or not. A workload without ReplicaSets has the empty
// one.
bool hasRevision(const Target& target, std::string_view hash);
// The request that reads the target again, and the way to take in its reply, which returns any problem.
k8s::Request rereadRequest(const Target& target);
std::string absorbReread(const Target& target, const k8s::Response& response);
// The same for a write. It applies only to the version that was read.
k8s::Request scaleRequest(const Target& target, Count replicas);
void absorbScale(const Target& target, const k8s::Response& response);

}  // namespace rollscale
