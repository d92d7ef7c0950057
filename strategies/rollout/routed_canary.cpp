#include "strategies/rollout/routed_canary.h"

#include <algorithm>

#include "strategies/rollout/canary_steps.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/retirement.h"

namespace rollscale::rollout {
namespace {

class RoutedSizer {
 public:
  RoutedSizer(const Snapshot& snapshot, const Canary& strategy, const TrafficRouting& routing)
      : snapshot_(snapshot), strategy_(strategy), routing_(routing), replicas_(replicasOf(snapshot)) {}

  [[nodiscard]] std::vector<Sizing> size() const {
    const ReplicaSet* stable = stableSet(snapshot_);
    const ReplicaSet* canary = currentSet(snapshot_);
    std::vector<Sizing> sizings;
    if (stable && canary && stable != canary) {
      const Count weight = sizingWeight(*stable, *canary);
      sizings = {sizeStable(*stable, weight),
                 isAborted(snapshot_) ? sizeAborted(*canary, weight) : sizeCanary(*canary, weight)};
    } else if (stable || canary) {
      sizings = {
          sized(stable ? *stable : *canary, stable ? Role::Stable : Role::Latest, Rule::Promoted, replicas_)};
    }
    appendOlder(sizings);
    for (Sizing& sizing : sizings) {
      const bool hasTraffic = replicas_ > 0 && recordedWeight(snapshot_, *sizing.set) > 0;
      if (hasTraffic && sizing.next == 0)
        sizing.next = std::min(sizing.set->size, recordedShare(*sizing.set));
    }
    return sizings;
  }

 private:
  [[nodiscard]] Count share(Count weight, Count replicas) const {
    return divideRoundingUp(replicas * std::min(weight, routing_.maxWeight), routing_.maxWeight);
  }

  [[nodiscard]] Count recordedShare(const ReplicaSet& set) const {
    return share(recordedWeight(snapshot_, set), replicas_);
  }

  [[nodiscard]] Count atLeastMinimum(Count pods, Count replicas) const {
    return pods == 0 ? 0 : std::max(pods, std::min(routing_.minPodsPerReplicaSet, replicas));
  }

  // With dynamicStableScale an abort walks back down the steps as stable's pods become available.
  [[nodiscard]] Count abortWeight(const ReplicaSet& stable, const ReplicaSet& canary) const {
    const bool delayed = snapshot_.spec.retirement.abortDelay > Duration::zero();
    const Count carried = std::max(replicas_ - stable.available, delayed ? 0 : canary.available);
    Count weight = 0;
    for (const Step& step : strategy_.steps) {
      if (step.weight && share(*step.weight, replicas_) < carried) weight = *step.weight;
    }
    return weight;
  }

  [[nodiscard]] Count sizingWeight(const ReplicaSet& stable, const ReplicaSet& canary) const {
    if (const CanaryScale* scale = scaleOverride(snapshot_, strategy_)) {
      return scale->replicas ? 0 : scale->weight.value_or(0);
    }
    if (isAborted(snapshot_) && routing_.dynamicStableScale) return abortWeight(stable, canary);
    return wantedWeight(snapshot_, strategy_);
  }

  [[nodiscard]] Count stepSize(Count weight, Count replicas) const {
    const CanaryScale* scale = scaleOverride(snapshot_, strategy_);
    if (!scale || !scale->replicas) return atLeastMinimum(share(weight, replicas), replicas);
    return routing_.dynamicStableScale ? atLeastMinimum(*scale->replicas, replicas) : *scale->replicas;
  }

  [[nodiscard]] Sizing sizeStable(const ReplicaSet& stable, Count weight) const {
    if (!routing_.dynamicStableScale) return sized(stable, Role::Stable, Rule::FullStable, replicas_);
    const Count wanted = share(std::max<Count>(routing_.maxWeight - weight, 0), replicas_);
    const std::optional<Weights>& weights = snapshot_.status.weights;
    const Count recorded = weights ? share(weights->stable.weight, replicas_) : 0;
    Sizing sizing = sized(stable, Role::Stable, Rule::DynamicStable,
                          atLeastMinimum(std::max(wanted, recorded), replicas_));
    sizing.next = std::max(sizing.target, recordedShare(stable));
    sizing.weight = weight;
    return sizing;
  }

  [[nodiscard]] Sizing sizeCanary(const ReplicaSet& canary, Count weight) const {
    const CanaryScale* scale = scaleOverride(snapshot_, strategy_);
    if (scale && scale->replicas) {
      return sized(canary, Role::Canary, Rule::CanaryScaleReplicas, stepSize(weight, replicas_));
    }
    if (const auto kept = haltedShare(snapshot_, canary, stepSize(weight, canary.stamp.value_or(0)))) {
      return sized(canary, Role::Canary, Rule::HaltedShare,
                   std::max(*kept, scale ? 0 : recordedShare(canary)));
    }
    Sizing sizing = sized(canary, Role::Canary, scale ? Rule::CanaryScaleWeight : Rule::StepWeight,
                          stepSize(weight, replicas_));
    sizing.weight = weight;
    return sizing;
  }

  [[nodiscard]] Sizing sizeAborted(const ReplicaSet& canary, Count weight) const {
    // A halted controller has not taken the traffic away yet.
    if (const Count serving = recordedShare(canary); isHalted(snapshot_) && serving > canary.size)
      return sized(canary, Role::Canary, Rule::HaltedShare, serving);
    if (const std::optional<Sizing> held = holdAborted(snapshot_, canary, Role::Canary)) return *held;
    const Count serving = routing_.dynamicStableScale ? recordedShare(canary) : 0;
    const Count wanted = std::max(stepSize(weight, replicas_), atLeastMinimum(serving, replicas_));
    // Argo would revive the bad revision on every scale-up.
    const Count ceiling = std::max(canary.size, recordedShare(canary));
    return sized(canary, Role::Canary, Rule::AbortedDrained, std::min(wanted, ceiling));
  }

  [[nodiscard]] Sizing sizeOlder(const ReplicaSet& set, Count& held) const {
    if (set.size > 0 && isReferenced(snapshot_, set)) {
      // Argo would have moved the traffic by now, unless it is halted.
      const Count serving = isHalted(snapshot_) ? recordedShare(set) : 0;
      return sized(set, Role::Older, Rule::StillReferenced, std::max(set.size, serving));
    }
    const bool delayed = !routing_.dynamicStableScale && (isPromoted(snapshot_.status) || set.deadline);
    return delayed ? retire(snapshot_, set, set.size, held) : sized(set, Role::Older, Rule::Retired, 0);
  }

  void appendOlder(std::vector<Sizing>& sizings) const {
    Count spare = -limitsOf(strategy_, replicas_).minAvailable;
    for (const ReplicaSet& set : snapshot_.replicaSets) spare += lastingAvailable(set);
    Count held = 0;
    const std::vector<Sizing> withRoles = sizings;
    for (const ReplicaSet& set : snapshot_.replicaSets) {
      if (findSizing(withRoles, &set)) continue;
      Sizing sizing = sizeOlder(set, held);
      if (sizing.next < set.size && lastingAvailable(set) > 0) {
        if (spare <= 0) sizing.next = set.size;
        spare -= lastingAvailable(set);
      }
      sizings.push_back(sizing);
    }
  }

  const Snapshot& snapshot_;
  const Canary& strategy_;
  const TrafficRouting& routing_;
  Count replicas_;
};

}  // namespace

std::vector<Sizing> sizeRoutedCanary(const Snapshot& snapshot, const Canary& strategy,
                                     const TrafficRouting& routing) {
  return RoutedSizer(snapshot, strategy, routing).size();
}

}  // namespace rollscale::rollout
