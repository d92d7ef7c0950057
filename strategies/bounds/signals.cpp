#include "strategies/bounds/signals.h"

#include <algorithm>

namespace rollscale::bounds {
namespace {

// Pods use memory and a little CPU with no work at all. Of any other metric, the least amount is demand.
bool showsDemand(const autoscaling::Metric& metric, const autoscaling::Proposal& proposal) {
  using autoscaling::real;
  if (!metric.isPerPod()) return proposal.level > 0;
  if (metric.isMemory()) return false;
  if (!metric.measuresCpu()) return proposal.level > 0;
  return real(proposal.level) * real(std::max<Count>(proposal.measured.pods, 1)) >= real(metric.target) / 2;
}

bool missesRunningPods(const autoscaling::Proposal& proposal) {
  using enum autoscaling::Omission;
  return std::ranges::any_of(proposal.omitted, [](const autoscaling::OmittedPod& pod) {
    return pod.reason != Deleting && pod.reason != Ended && pod.reason != Pending;
  });
}

}  // namespace

Signals signalsOf(const autoscaling::Policy& policy, const pools::Proposals& proposals,
                  std::span<const pools::Member> members) {
  const autoscaling::Workload& whole = proposals.whole;
  Signals signals{.replicas = whole.replicas,
                  .asleep = whole.asleep,
                  .partlyUnseen = proposals.floor > 0 || whole.cacheIsBehind || whole.selectorShared};
  for (const pools::Member& member : members) {
    signals.partlyUnseen |= member.held;
    signals.releasing |= member.workload.midRelease;
  }
  for (std::size_t index = 0; index < proposals.byMetric.size(); ++index) {
    const autoscaling::Metric& metric = policy.metrics[index];
    const autoscaling::Proposal& proposal = proposals.byMetric[index];
    if (whole.replicas == 0 && (metric.isPerPod() || !whole.asleep)) continue;
    signals.metricFailed |=
        !proposal.failure.empty() || std::ranges::any_of(members, [&](const pools::Member& member) {
          return hasFailedIn(member, policy, index);
        });
    signals.partlyUnseen |= proposal.hold || (!metric.isMemory() && missesRunningPods(proposal));
    if (!proposal.failure.empty() || !showsDemand(metric, proposal)) continue;
    signals.hasDemand = true;
    signals.neededToWake = std::max({signals.neededToWake, proposal.replicas, Count{1}});
  }
  return signals;
}

}  // namespace rollscale::bounds
