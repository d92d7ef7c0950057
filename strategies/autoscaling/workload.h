#pragma once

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
  enum class Phase : std::uint8_t { Pending, Running, Failed, Other };
  enum class Ready : std::uint8_t { Unreported, True, False, Unknown };
  std::optional<Time> started;
  Time readyChanged;
  Phase phase = Phase::Other;
  Ready ready = Ready::Unreported;
  bool deleting = false;

  [[nodiscard]] bool isServing() const { return phase == Phase::Running && ready == Ready::True; }
};

// It points into whatever cache it was read from.
struct Pod {
  std::string_view name;
  std::string_view revision;  // the pod template hash
  PodState state;
  const Requests* requests = nullptr;
};

struct Sample {
  Milli value = 0;
  Time at;
  Duration window{};
};

// What one metric's source answered.
struct Reading {
  std::string failure;
  std::vector<std::optional<Sample>> perPod;  // parallel to the workload's pods
  std::vector<Sample> strays;                 // of pods that are not in that list
  Sample total;                               // Object and External
};

struct Revision {
  std::string name;
  std::string hash;
  std::optional<double> trafficShare;  // absent where traffic follows the number of pods
  Count plannedSize = 0;
  bool onTrial = false;  // not yet stable, so its load may be its own fault
  bool pinned = false;   // its size does not follow the Rollout's count
};

struct Workload {
  Count replicas = 0;        // the scale's spec
  Count statusReplicas = 0;  // the scale's status
  std::vector<Pod> pods;
  std::vector<Reading> readings;    // parallel to the policy's metrics
  std::vector<Revision> revisions;  // of a Rollout: those whose pods are selected
  std::string selectorProblem;
  bool selectorShared = false;  // another autoscaler selects the same pods
};

}  // namespace rollscale::autoscaling
