#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reconciler/rollout/commands.h"
#include "simulator/server/file_cluster.h"
#include "strategies/autoscaling/policy.h"
#include "strategies/bounds/overrides.h"

namespace rollscale::sim {

// What a pod of one revision costs. CPU is in millicores and memory in bytes; a request is one per second.
struct PodCosts {
  Duration startUp = std::chrono::seconds(30);
  double startUpCpu = 0;
  Duration warmUp = std::chrono::minutes(1);
  double warmUpCpu = 0;  // fades to nothing over `warmUp` from the pod's start
  double idleCpu = 0;
  double cpuPerRequest = 0;
  double memory = 0;
  double memoryPerRequest = 0;
  double leakPerMinute = 0;
  double noise = 0;  // the log-normal spread of each CPU sample
  double skew = 0;   // and of each pod's lasting share of its traffic
};

// Load is applied, and overload judged, this often.
inline constexpr Duration kTick = std::chrono::seconds(5);
inline constexpr double kMaxLoad = 1e9;

struct LoadPoint {
  Duration at{};
  double requests = 0;
  bool ramp = false;  // reached gradually from the point before
};

struct Deploy {
  std::string revision;
};
struct SetPaused {
  bool paused = true;
};
// Someone else writes spec.replicas, or removes it.
struct SetReplicas {
  std::optional<Count> replicas;
};
// Load that only the canary or the preview receives: a load test, or mirrored or header-routed requests.
struct SetPreviewLoad {
  double requests = 0;
};
// Its `until` is set when it happens.
struct SetPin {
  std::optional<bounds::Pin> pin;
  Duration length{};
};
struct MetricsOutage {
  Duration length{};
};
struct MemberOutage {
  std::string cluster;
  Duration length{};
};

struct Event {
  Duration at{};
  std::variant<Deploy, RolloutCommand, SetPaused, SetReplicas, SetPreviewLoad, SetPin, MetricsOutage,
               MemberOutage>
      action;
  std::string verb;
  std::string description;
};

struct Contender {
  std::string label;
  boost::json::value autoscaler;
  std::size_t source = 0;  // which of the scenario's objects it was made from
};

struct Scenario {
  std::string title;
  std::vector<FileObject> objects;
  std::vector<Contender> contenders;
  std::uint64_t seed = 1;
  Time start = std::chrono::sys_days(std::chrono::year(2030) / 1 / 1);
  bool isDated = false;  // by its own `start`, or by its load's
  Duration duration{};
  Duration measureFrom{};
  std::optional<double> overloadAt;  // a percentage of the CPU request
  Duration scrapeInterval = autoscaling::kSyncPeriod;
  Duration routerDelay{};
  std::vector<LoadPoint> load;
  std::map<std::string, PodCosts> costs;  // by revision; the first has no name
  std::vector<Event> events;
  std::vector<std::string> notes;  // on what had to be assumed
  std::vector<std::string> files;  // all that it was read from
};

// The last of that name, or null.
const FileObject* findObject(const std::vector<FileObject>& objects, const std::string& kind,
                             const k8s::Key& key);
double loadAt(const std::vector<LoadPoint>& load, Duration at);

// Each HPA and Autoscaler among the objects, as an Autoscaler, under its own calculation or each of these.
// Throws InputError.
std::vector<Contender> contendersAmong(const std::vector<FileObject>& objects,
                                       const std::vector<std::string>& calculations);
}  // namespace rollscale::sim
