#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "strategies/units.h"

namespace rollscale::rollout {

struct ReplicaSet {
  std::string name;
  std::string hash;
  std::int64_t revision = 0;
  Time created;
  Count size = 0;  // spec.replicas
  Count pods = 0;  // status.replicas
  Count ready = 0;
  Count available = 0;
  std::optional<Count> stamp;    // the Rollout's count when this was last sized
  std::optional<Time> deadline;  // when a retired ReplicaSet may be emptied
  bool adopted = true;           // false for an orphan that matches the selector
  std::string failure;           // why it cannot create pods
};

struct IntOrPercent {
  Count value = 25;
  bool percent = true;
};

struct Pause {
  std::optional<Duration> duration;
};
// With neither field, the canary's size follows its traffic weight again.
struct CanaryScale {
  std::optional<Count> replicas;
  std::optional<Count> weight;
};
// A scale may share a step with a weight or a pause. Analysis, experiments, routes and plugins are Argo's to
// run, have no effect on sizes, and leave all three empty.
struct Step {
  std::optional<Count> weight;
  std::optional<CanaryScale> scale;
  std::optional<Pause> pause;
};

struct TrafficRouting {
  Count maxWeight = 100;
  bool dynamicStableScale = false;
  Count minPodsPerReplicaSet = 0;
  bool namesRouter = true;  // without one, sizes are a routed canary's but traffic follows the pods
};

struct Canary {
  std::vector<Step> steps;
  IntOrPercent maxSurge;
  IntOrPercent maxUnavailable;
  std::optional<TrafficRouting> routing;
};

struct BlueGreen {
  std::optional<Count> previewReplicaCount;
  bool autoPromotionEnabled = true;
  Duration autoPromotionDelay{};
  bool postPromotionAnalysis = false;
};

// Delays are optional because Argo treats an explicit default differently from an absent one.
struct Retirement {
  std::optional<Duration> delay;
  std::optional<Duration> abortDelay;
  Count revisionLimit = kMaxCount;
};

struct Spec {
  std::optional<Count> replicas;
  bool paused = false;
  std::variant<Canary, BlueGreen> strategy;
  Retirement retirement;
  std::string servingService;    // activeService or stableService
  std::string candidateService;  // previewService or canaryService
  Count revisionHistoryLimit = 10;
  Duration progressDeadline = std::chrono::minutes(10);
  bool progressDeadlineAbort = false;
  std::vector<std::string> argoOnlyFields;
  std::string problem;  // why the spec is invalid; the other fields then hold what could be read
};

struct Destination {
  Count weight = 0;
  std::string hash;
  bool operator==(const Destination&) const = default;
};
// What the traffic router was last told.
struct Weights {
  Destination canary;
  Destination stable;
  Count experiments = 0;    // the weight that goes to an experiment's pods
  bool unverified = false;  // the router is known not to have applied them yet
  bool operator==(const Weights&) const = default;
};

struct PauseCondition {
  std::string reason;
  Time since;
  bool operator==(const PauseCondition&) const = default;
};

struct Condition {
  std::string type;
  bool holds = false;
  std::string reason;
  std::string message;
  Time updated;
  Time changed;
  bool operator==(const Condition&) const = default;
};

struct PodCounts {
  Count all = 0;
  Count updated = 0;
  Count ready = 0;
  Count available = 0;
  Count autoscaled = 0;  // status.HPAReplicas
  bool operator==(const PodCounts&) const = default;
};

struct Status {
  std::string currentHash;
  std::string stableHash;
  std::string stepsHash;
  std::optional<Count> stepIndex;
  std::optional<Weights> weights;
  std::string activeHash;
  std::string previewHash;
  bool previewCheckpoint = false;
  bool abort = false;
  std::optional<Time> abortedAt;
  bool promoteFull = false;
  bool controllerPause = false;
  std::vector<PauseCondition> pauses;
  bool invalidSpec = false;
  PodCounts counts;
  std::string phase;
  std::string message;
  std::vector<Condition> conditions;
  bool operator==(const Status&) const = default;
};

struct Service {
  bool exists = false;
  std::string hash;
};

// Everything that a decision about one Rollout may read.
struct Snapshot {
  Spec spec;
  Status status;
  std::vector<ReplicaSet> replicaSets;  // highest revision first
  Service serving;
  Service candidate;
  std::string templateHash;  // of the ReplicaSet that runs the spec's template, whether or not it exists yet
  std::string stepsHash;     // of the spec's steps
  bool updateHeld = false;   // the controller will not advance this release
  Time now;
};

}  // namespace rollscale::rollout
