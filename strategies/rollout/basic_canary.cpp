#include "strategies/rollout/basic_canary.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "strategies/rollout/canary_steps.h"
#include "strategies/rollout/facts.h"

namespace rollscale::rollout {
namespace {

struct Split {
  Count canary = 0;
  Count stable = 0;
};

// The whole numbers of pods nearest to the weight, with one surge pod if that comes nearer.
// Ties fall as in Argo, which is why this uses doubles and this order.
Split nearestSplit(const Canary& strategy, Count replicas, Count weight) {
  if (replicas == 0) return {};
  const bool maySurge = limitsOf(strategy, replicas).maxTotal > replicas;
  const bool mayBeEmpty = weight == 0 || weight == 100 || (replicas == 1 && !maySurge);
  const Count above = divideRoundingUp(replicas * weight, 100);
  const Count below = replicas * weight / 100;
  const auto mayRoundDown = [&](Count total) {
    const double exact = static_cast<double>(total) * (static_cast<double>(weight) / 100);
    return exact - std::floor(exact) != 0.5 && (below > 0 || mayBeEmpty);
  };

  Split best{.canary = 0, .stable = replicas};
  double bestError = HUGE_VAL;
  const auto consider = [&](bool allowed, Count canary, Count total) {
    const double error = std::abs((static_cast<double>(canary * 100) / static_cast<double>(total)) -
                                  static_cast<double>(weight));
    if (!allowed || error >= bestError) return;
    best = {.canary = canary, .stable = total - canary};
    bestError = error;
  };
  consider(above < replicas || mayBeEmpty, above, replicas);
  consider(mayRoundDown(replicas), below, replicas);
  consider(maySurge, above, replicas + 1);
  consider(maySurge && mayRoundDown(replicas + 1), below, replicas + 1);
  return best;
}

// Stable, then the canary. There is one entry when the two are the same or one is missing.
std::vector<Sizing> releaseTargets(const Snapshot& snapshot, const Canary& strategy) {
  const Count replicas = replicasOf(snapshot);
  const ReplicaSet* stable = stableSet(snapshot);
  const ReplicaSet* canary = currentSet(snapshot);
  if (!stable && !canary) return {};
  if (!stable) return {sized(*canary, Role::Latest, Rule::Promoted, replicas)};
  if (!canary || canary == stable) return {sized(*stable, Role::Stable, Rule::Promoted, replicas)};
  if (isAborted(snapshot)) {
    return {sized(*stable, Role::Stable, Rule::AbortedStable, replicas),
            sized(*canary, Role::Canary, Rule::AbortedDrained, 0)};
  }

  const Count weight = wantedWeight(snapshot, strategy);
  const Count atStamp = nearestSplit(strategy, canary->stamp.value_or(0), weight).canary;
  if (const std::optional<Count> share = haltedShare(snapshot, *canary, atStamp)) {
    return {sized(*stable, Role::Stable, Rule::HaltedShare, replicas - *share),
            sized(*canary, Role::Canary, Rule::HaltedShare, *share)};
  }
  const Split split = nearestSplit(strategy, replicas, weight);
  std::vector<Sizing> pair{sized(*stable, Role::Stable, Rule::StepWeight, split.stable),
                           sized(*canary, Role::Canary, Rule::StepWeight, split.canary)};
  for (Sizing& sizing : pair) sizing.weight = weight;
  return pair;
}

void growInto(Count room, std::span<Sizing> release) {
  for (Sizing& sizing : release) {
    const Count growth = std::max<Count>(std::min(sizing.target - sizing.set->size, room), 0);
    sizing.next = sizing.set->size + growth;
    room -= growth;
  }
}

// Unavailable pods go at no cost. The rest go, newest revision first, as far as availability allows.
void drainOlder(Count spare, std::span<Sizing> older) {
  for (Sizing& sizing : older) {
    const Count cut = std::clamp<Count>(spare, 0, lastingAvailable(*sizing.set));
    sizing.next = lastingAvailable(*sizing.set) - cut;
    spare -= cut;
  }
}

void drainOne(const Limits& limits, Sizing& drained, Sizing& kept) {
  const Count budget = drained.set->size + lastingAvailable(*kept.set) - limits.minAvailable;
  if (budget <= 0) return;
  if (drained.set->size > drained.target) drained.next = std::max(drained.target, drained.set->size - budget);

  // Pods beyond the surge limit come off the kept side while enough stay available, then off the drained.
  const Count excess = std::max<Count>(drained.next + kept.next - limits.maxTotal, 0);
  const Count needed = limits.minAvailable - std::min(drained.set->available, drained.next);
  kept.next = std::max({kept.next - excess, std::min({needed, kept.set->available, kept.next}), Count{0}});
  drained.next -= std::max<Count>(drained.next + kept.next - limits.maxTotal, 0);
}

}  // namespace

std::vector<Sizing> sizeBasicCanary(const Snapshot& snapshot, const Canary& strategy) {
  std::vector<Sizing> sizings = releaseTargets(snapshot, strategy);
  const std::size_t inRelease = sizings.size();
  Count total = 0;
  Count available = 0;
  Count olderPods = 0;
  const std::vector<Sizing> withRoles = sizings;
  for (const ReplicaSet& set : snapshot.replicaSets) {
    total += set.size;
    available += lastingAvailable(set);
    if (findSizing(withRoles, &set)) continue;
    olderPods += set.size;
    // With nothing to replace them, older ReplicaSets are all the capacity there is.
    sizings.push_back(inRelease == 0 ? sized(set, Role::Older, Rule::StillReferenced, set.size)
                                     : sized(set, Role::Older, Rule::Replaced, 0));
  }
  if (inRelease == 0) return sizings;

  const Limits limits = limitsOf(strategy, replicasOf(snapshot));
  growInto(limits.maxTotal - total, std::span(sizings).first(inRelease));
  if (olderPods > 0) {
    drainOlder(available - limits.minAvailable, std::span(sizings).subspan(inRelease));
  } else if (inRelease == 1) {
    sizings[0].next = sizings[0].target;
  } else if (Sizing& canary = sizings[1]; canary.set->size > canary.target) {
    drainOne(limits, canary, sizings[0]);
  } else {
    drainOne(limits, sizings[0], canary);
  }
  return sizings;
}

}  // namespace rollscale::rollout
