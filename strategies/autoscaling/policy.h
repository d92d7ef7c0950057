#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "strategies/units.h"

namespace rollscale::autoscaling {

// Every amount is in thousandths, bytes included, as in the HPA.
using Milli = std::int64_t;

// The HPA's limits are per pass, so metric-driven writes stay this far apart.
inline constexpr Duration kSyncPeriod = std::chrono::seconds(15);

enum class Source : std::uint8_t { Resource, ContainerResource, Pods, Object, External, Prometheus };
// What one sample describes.
enum class Scope : std::uint8_t { Pod, Revision, Workload };
enum class TargetType : std::uint8_t { Utilization, AverageValue, Value };

struct ObjectReference {
  std::string apiVersion;
  std::string kind;
  std::string name;
  bool operator==(const ObjectReference&) const = default;
};

struct Query {
  enum class Subject : std::uint8_t { Traffic, Cpu, Memory };  // as far as its metric's name tells
  std::string server;
  std::string text;
  Scope scope = Scope::Workload;
  Subject subject = Subject::Traffic;
  Duration window{};  // how long it takes to show a change
  // Its series count what happened within the window, as rates do. So they add up, even those of pods that
  // came or went. Others, such as latencies, tell how the pods of that time were doing.
  bool accumulates = false;
  bool operator==(const Query&) const = default;
};

struct Metric {
  Source source = Source::Resource;
  std::string name;  // of the resource or the metric
  std::string container;
  std::string selector;
  ObjectReference object;
  TargetType type = TargetType::Utilization;
  std::int64_t target = 0;  // a percentage for Utilization, else Milli
  std::string defect;       // a fault that the API accepts, and that fails the metric on every pass
  std::optional<Query> query;

  bool operator==(const Metric&) const = default;
  [[nodiscard]] bool isResource() const {
    return source == Source::Resource || source == Source::ContainerResource;
  }
  [[nodiscard]] bool isCpu() const { return isResource() && name == "cpu"; }
  // Also by a query, whose samples cannot show a pod's start-up or warm-up as isCpu()'s do.
  [[nodiscard]] bool measuresCpu() const { return query ? query->subject == Query::Subject::Cpu : isCpu(); }
  [[nodiscard]] bool isMemory() const {
    return query ? query->subject == Query::Subject::Memory : isResource() && name == "memory";
  }
  [[nodiscard]] bool isPerPod() const {
    return isResource() || source == Source::Pods || (query && query->scope != Scope::Workload);
  }
};

struct Rate {
  enum class Unit : std::uint8_t { Pods, Percent };
  Unit unit = Unit::Pods;
  Count value = 0;
  Duration period{};
};

struct Rules {
  enum class Select : std::uint8_t { Max, Min, Disabled };
  Duration window{};
  Select select = Select::Max;
  std::vector<Rate> rates;
  double tolerance = 0.1;
};

struct Behavior {
  Rules up{.rates = {{.unit = Rate::Unit::Pods, .value = 4, .period = kSyncPeriod},
                     {.unit = Rate::Unit::Percent, .value = 100, .period = kSyncPeriod}}};
  Rules down{.window = std::chrono::minutes(5),
             .rates = {{.unit = Rate::Unit::Percent, .value = 100, .period = kSyncPeriod}}};
};

struct PodSize {
  Milli cpu = 0;
  Milli memory = 0;
  auto operator<=>(const PodSize&) const = default;
};

// Serverless platforms round each pod up to one of a fixed set of sizes.
struct Flavors {
  std::vector<PodSize> sizes;
  PodSize overhead;
};

enum class Calculation : std::uint8_t { RolloutAware, Kubernetes };

struct Policy {
  Count minReplicas = 1;
  Count maxReplicas = 1;
  std::vector<Metric> metrics;
  std::optional<Behavior> behavior;  // Kubernetes uses different rules when it is absent
  Calculation calculation = Calculation::RolloutAware;
  Duration warmUp{};
  std::vector<std::string> excludedContainers;
  std::optional<Flavors> flavors;
};

}  // namespace rollscale::autoscaling
