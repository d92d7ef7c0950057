#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reconciler/autoscaler/evidence.h"
#include "reconciler/autoscaler/pod_claims.h"
#include "reconciler/metrics/prometheus_answer.h"
#include "strategies/pools/allocation.h"

namespace rollscale {

// One pool's /scale.
struct ScaleObservation {
  std::string problem;  // why it cannot be read
  k8s::Version version = 0;
  std::optional<Count> replicas;  // a Rollout's may be unset
  std::string manager;            // who set that
  WriteHold hold;
  std::string release;  // how far one has got, in words
};

// Another autoscaler that is in charge of the same workload.
struct Rival {
  std::string kind;
  std::string name;
  std::optional<Count> desiredReplicas;
  std::optional<bool> wakesFromZero;  // whether a 0 is its sleep or a person's wish, if it tells
};

// All that a step may know of the world. Its pods point into the caches, so it is good until they next
// change.
struct Observation {
  std::string specProblem;
  std::vector<ScaleObservation> scales;  // parallel to the pools, like the members
  std::vector<pools::Member> members;
  std::vector<SeriesUse> series;  // of each query, pool by pool
  std::optional<Rival> rival;
  bool hasMetrics = true;   // without them, a step only looks for a count that someone has reset
  bool dryRun = false;      // the caller will write nothing
  bool canRemember = true;  // the checkpoint is not known to be failing
};

// With `claims`, it also notices other autoscalers that select the same pods.
Observation observe(Fleet& fleet, const AutoscalerRecord& autoscaler, const std::vector<Target>& targets,
                    const Evidence& evidence, PodClaims* claims = nullptr);
std::string claimantOf(const AutoscalerRecord& autoscaler);

}  // namespace rollscale
