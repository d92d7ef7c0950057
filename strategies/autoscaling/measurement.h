#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "strategies/autoscaling/arithmetic.h"
#include "strategies/autoscaling/workload.h"

namespace rollscale::autoscaling {

inline constexpr Duration kMaxSampleAge = std::chrono::minutes(2);

// Why a pod's own sample is not used.
enum class Omission : std::uint8_t {
  Deleting,
  Failed,
  Pending,
  Starting,
  NoSample,
  StaleSample,
  WarmingUp,
  TrafficMoved
};

struct OmittedPod {
  std::string name;
  Omission reason = Omission::NoSample;
};

// A number of pods, and what they use and request together.
struct Tally {
  Count pods = 0;
  Sum usage = 0;
  Sum request = 0;
  Tally operator+(const Tally& other) const {
    return {.pods = pods + other.pods, .usage = usage + other.usage, .request = request + other.request};
  }
};

// One per-pod metric over a set of pods, grouped as the HPA groups them.
struct Measurement {
  Tally measured;
  Tally missing;  // its usage is what to assume of them before scaling down
  Tally unready;
  Milli peak = 0;
  Time oldestWindow = Time::max();  // when the earliest sample began
  std::vector<OmittedPod> omitted;
  std::string failure;
};

struct PodFilter {
  std::optional<std::string_view> revision;
  std::optional<Time> sampledAfter;
};

Measurement measure(const Policy& policy, const Metric& metric, const std::vector<Pod>& pods,
                    const Reading& reading, Time now, const PodFilter& filter = {});

// In the target's unit, truncated as the HPA does: a whole percentage, or Milli per pod.
std::int64_t levelOf(const Tally& tally, const Metric& metric);
double ratioOf(const Tally& tally, const Metric& metric);
bool isStale(const Sample& sample, const Policy& policy, Time now);

}  // namespace rollscale::autoscaling
