#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strategies/autoscaling/policy.h"

namespace rollscale::autoscaling {

struct Amount {
  std::string resource;
  Milli value = 0;
  auto operator<=>(const Amount&) const = default;
};

// A container's requests, or its usage.
struct Container {
  enum class Kind : std::uint8_t { Regular, Init, Sidecar };
  std::string name;
  Kind kind = Kind::Regular;
  std::vector<Amount> amounts;
  auto operator<=>(const Container&) const = default;
};

struct Requests {
  std::vector<Container> containers;  // init containers and sidecars first, in their order
  std::vector<Amount> podLevel;
  std::vector<Amount> overhead;
  auto operator<=>(const Requests&) const = default;
};

struct PodState {
  enum class Phase : std::uint8_t { Pending, Running, Succeeded, Failed, Other };
  enum class Ready : std::uint8_t { Unreported, True, False, Unknown };
  std::optional<Time> started;
  Time readyChanged;
  Phase phase = Phase::Other;
  Ready ready = Ready::Unreported;
  bool deleting = false;
  bool scheduled = false;

  [[nodiscard]] bool isServing() const { return phase == Phase::Running && ready == Ready::True; }
  [[nodiscard]] bool takesTraffic() const { return isServing() && !deleting; }
  [[nodiscard]] bool hasEnded() const { return phase == Phase::Succeeded || phase == Phase::Failed; }
  // As the HPA tells it, of a pod that is not ready now.
  [[nodiscard]] bool wasReady() const {
    return started && readyChanged >= *started + std::chrono::seconds(30);
  }
};

// It points into whatever cache it was read from.
struct Pod {
  std::string_view name;
  std::string_view revision;  // the pod template hash
  PodState state;
  const Requests* requests = nullptr;
  const Requests* granted = nullptr;  // what it really has, while a resize in place has not been carried out
};

struct Sample {
  enum class Flaw : std::uint8_t { None, Stale, FromTheFuture };
  Milli value = 0;
  Time at;
  Duration window{};
  Flaw flaw = Flaw::None;
};

// What a source says of the samples that it gives for a metric.
struct SourceTraits {
  Scope scope = Scope::Pod;
  Duration longestLag{};  // how old a sample may be, before the source has been seen to advance
};
// Cloud providers' metrics arrive up to ten minutes late, and some only every five.
inline constexpr Duration kLongestLag = std::chrono::minutes(16);

// What one metric's source answered.
struct Reading {
  // What a query still shows of pods that have gone, or are no longer selected.
  struct Departed {
    std::string revision;
    Milli value = 0;
  };
  std::string failure;
  SourceTraits source;
  std::vector<std::optional<Sample>> perPod;  // parallel to the workload's pods
  std::vector<Sample> strays;                 // of pods that are not in that list
  std::vector<Departed> departed;
  Sample total;  // of a metric of the whole workload
};

struct Revision {
  enum class Role : std::uint8_t {
    Stable,     // all the traffic may come back to it
    Candidate,  // its load may be its own fault
    Outgoing
  };
  std::string name;
  std::string hash;  // empty for a workload without revisions, whose pods are all alike
  Role role = Role::Stable;
  std::optional<double> trafficShare;  // absent where traffic follows the number of pods
  double crowding = 1;                 // how many times its share of the traffic is of its share of the count
  bool pinned = false;                 // its size does not follow the count

  [[nodiscard]] bool owns(const Pod& pod) const { return hash.empty() || pod.revision == hash; }
};

struct Workload {
  Count replicas = 0;        // the scale's spec
  Count statusReplicas = 0;  // the scale's status
  // The count that the pods belong to, when `replicas` is only supposed.
  std::optional<Count> actualReplicas;
  std::vector<Pod> pods;
  std::vector<Reading> readings;    // parallel to the policy's metrics
  std::vector<Revision> revisions;  // those whose pods are selected
  bool hasPreview = false;          // a BlueGreen release is under way, whose other pods are not selected
  bool weightsUnverified = false;
  std::string selectorProblem;
  bool selectorShared = false;  // another autoscaler selects the same pods
  bool cacheIsBehind = false;   // some of this is being listed again, and may be out of date
  bool midRelease = false;
  bool asleep = false;  // at a 0 that is ours to leave

  [[nodiscard]] Count readyPods() const {
    return std::ranges::count_if(pods, [](const Pod& pod) { return pod.state.takesTraffic(); });
  }
};

}  // namespace rollscale::autoscaling
