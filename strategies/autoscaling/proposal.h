#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "strategies/autoscaling/measurement.h"

namespace rollscale::autoscaling {

struct Tolerance {
  double low = 0;
  double high = 0;
  [[nodiscard]] bool contains(double ratio) const { return low <= ratio && ratio <= high; }
};
Tolerance toleranceOf(const Policy& policy);

// How a proposal came from its ratio.
enum class Basis : std::uint8_t {
  Ratio,
  WithinTolerance,
  Inconclusive,
  BusiestRevision,
  WholeLoad,
  TrialLimit,
  AllRevisionsLight,
  ReleaseSteady,
  WarmingUp,
  PodsUnready,
  SumOfPools,
  WindowFilling,
  Climbing,
};

// Why nothing may shrink for now, though the proposal counts towards the scale-down window.
enum class Hold : std::uint8_t { TrafficSettling, WeightsUnverified, PodsUnready, CacheBehind };

struct RevisionLoad {
  struct Estimate {
    std::int64_t idle = 0;
    std::int64_t allTraffic = 0;  // its level if it carried everything on the present count
  };
  std::string name;
  Count pods = 0;
  double trafficShare = 0;
  std::int64_t level = 0;
  bool counted = false;
  std::optional<Estimate> estimate;
};

// The count that one metric asks for, with the arithmetic behind it.
struct Proposal {
  std::string failure;
  Count replicas = 0;
  Basis basis = Basis::Ratio;
  std::int64_t level = 0;  // in the target's unit
  double ratio = 0;
  std::optional<double> cautiousRatio;  // once pods without a usable sample are assumed to disagree
  std::optional<double> supposedRatio;  // what it would be on a count that is only supposed
  Count multiplier = 0;                 // the pods that the ratio was applied to
  Tally measured;
  std::vector<OmittedPod> omitted;
  std::vector<RevisionLoad> revisions;
  std::string unresponsiveRevision;
  std::string overloadedPinnedRevision;
  std::optional<Hold> hold;
};

inline void conclude(Proposal& proposal, Basis basis, Count replicas) {
  proposal.basis = basis;
  proposal.replicas = replicas;
}

// The calculation of Kubernetes' HPA controller. Only `calculation: Kubernetes` keeps its known faults.
Proposal proposeAsKubernetes(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                             Time now);

}  // namespace rollscale::autoscaling
