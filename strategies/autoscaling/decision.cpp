#include "strategies/autoscaling/decision.h"

#include <algorithm>

namespace rollscale::autoscaling {
namespace {

std::optional<Verdict> verdictWithoutMetrics(const Policy& policy, const Workload& workload) {
  if (workload.asleep && policy.minReplicas == 0) return Verdict::Asleep;
  if (workload.replicas == 0 && policy.minReplicas != 0 && !workload.asleep) return Verdict::Disabled;
  if (workload.replicas > policy.maxReplicas) return Verdict::AboveMaximum;
  if (workload.replicas < policy.minReplicas) return Verdict::BelowMinimum;
  if (!workload.selectorProblem.empty()) return Verdict::InvalidSelector;
  if (workload.selectorShared) return Verdict::AmbiguousSelector;
  return std::nullopt;
}

std::optional<Hold> holdOn(const Workload& workload, const std::vector<Proposal>& proposals) {
  if (workload.cacheIsBehind) return Hold::CacheBehind;
  const auto held =
      std::ranges::find_if(proposals, [](const Proposal& each) { return each.hold.has_value(); });
  return held == proposals.end() ? std::nullopt : held->hold;
}

// With no pods, only the metrics of the whole workload are expected to work.
void checkWakingMetrics(const Policy& policy, Decision& decision) {
  for (std::size_t index = 0; index < decision.proposals.size(); ++index) {
    if (policy.metrics[index].isPerPod() || decision.proposals[index].failure.empty()) continue;
    decision.verdict = Verdict::MetricsFailed;
    decision.decisive = index;
    return;
  }
}

}  // namespace

Decision decide(const Policy& policy, const Workload& workload, std::vector<Proposal> proposals,
                History& history, Time now, Leeway leeway) {
  const Count current = workload.replicas;
  Decision decision{.current = current, .desired = current, .proposals = std::move(proposals)};
  // With no history, the present size stands for what was recommended before we were watching.
  if (history.recommendations.empty()) history.recommendations.push_back({.at = now, .replicas = current});
  if (const std::optional<Verdict> verdict = verdictWithoutMetrics(policy, workload)) {
    decision.verdict = *verdict;
    if (verdict != Verdict::Disabled)
      decision.desired = std::clamp(current, policy.minReplicas, policy.maxReplicas);
    if (verdict == Verdict::Asleep) checkWakingMetrics(policy, decision);
    return decision;
  }

  std::optional<std::size_t> winner;
  std::optional<std::size_t> firstFailure;
  for (std::size_t index = 0; index < decision.proposals.size(); ++index) {
    const Proposal& proposal = decision.proposals[index];
    if (!proposal.failure.empty()) {
      firstFailure = firstFailure.value_or(index);
    } else if (!winner || proposal.replicas > decision.proposals[*winner].replicas) {
      winner = index;
    }
  }
  if (winner) decision.proposed = std::max(decision.proposals[*winner].replicas, leeway.floor);
  decision.wanted = std::max(std::min(decision.proposed, leeway.ceiling), leeway.floor);
  if (!winner || (firstFailure && decision.wanted < current)) {
    decision.verdict = Verdict::MetricsFailed;
    decision.decisive = firstFailure.value_or(0);
    return decision;
  }

  decision.decisive = *winner;
  decision.normalized = normalize(policy, current, decision.wanted, history, now);
  if (decision.wanted < decision.proposed && decision.normalized.limit == Limit::DesiredWithinRange)
    decision.normalized.limit = Limit::TooManyReplicas;
  decision.desired = decision.normalized.replicas;
  if (decision.desired < current) decision.hold = holdOn(workload, decision.proposals);
  if (decision.hold) {
    decision.desired = current;
    decision.normalized.limit = Limit::DesiredWithinRange;
  }
  if (decision.desired != current && history.lastWrite && now < *history.lastWrite + kSyncPeriod) {
    decision.notBefore = *history.lastWrite + kSyncPeriod;
  }
  return decision;
}

}  // namespace rollscale::autoscaling
