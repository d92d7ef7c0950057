#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "strategies/autoscaling/arithmetic.h"
#include "strategies/autoscaling/workload.h"

namespace rollscale::autoscaling {

// Why a pod's own sample is not used.
enum class Omission : std::uint8_t {
  Deleting,
  Ended,
  Pending,
  Starting,
  NoSample,
  StaleSample,
  FutureSample,
  WarmingUp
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
  Time oldestWindow = Time::max();  // when the earliest sample began
  std::vector<OmittedPod> omitted;
  std::string failure;
};

std::optional<Omission> omissionOf(const Policy& policy, const Metric& metric, const PodState& pod,
                                   const std::optional<Sample>& sample, Time now);
// Of all the pods, or of one revision's.
Measurement measure(const Policy& policy, const Metric& metric, const std::vector<Pod>& pods,
                    const Reading& reading, Time now, const Revision* revision = nullptr);

// In the target's unit, truncated as the HPA does: a whole percentage, or Milli per pod.
std::int64_t levelOf(const Tally& tally, const Metric& metric);
double ratioOf(const Tally& tally, const Metric& metric);

}  // namespace rollscale::autoscaling
