#include "reconciler/autoscaler/last_decision.h"

#include "reconciler/autoscaler/reasons.h"

namespace rollscale {
namespace {

double inWholeUnits(const autoscaling::Metric& metric, std::int64_t level) {
  return autoscaling::real(level) / (metric.type == autoscaling::TargetType::Utilization ? 1 : 1000);
}

LastDecision::Revision& revisionFor(const autoscaling::RevisionLoad& load, LastDecision& figures) {
  const auto found = std::ranges::find(figures.revisions, load.name, &LastDecision::Revision::name);
  if (found != figures.revisions.end()) return *found;
  return figures.revisions.emplace_back(
      LastDecision::Revision{.name = load.name,
                             .trafficShare = load.trafficShare,
                             .levels = decltype(found->levels)(figures.metrics.size())});
}

}  // namespace

LastDecision figuresOf(const Reasoning& reasoning, const Report& report) {
  const AutoscalerRecord& autoscaler = *reasoning.autoscaler;
  const std::vector<autoscaling::Metric>& metrics = autoscaler.policy.metrics;
  const autoscaling::Decision& decision = reasoning.allocation.decision;
  const BoundsStatus bounds = report.bounds.value_or(
      BoundsStatus{.minimum = autoscaler.policy.minReplicas, .maximum = autoscaler.policy.maxReplicas});
  LastDecision figures{.current = reasoning.currentReplicas(),
                       .desired = report.desired,
                       .minimum = bounds.minimum,
                       .maximum = bounds.maximum,
                       .otherAnswer = reasoning.ownership.otherAnswer,
                       .boundsSetBy = bounds.setBy,
                       .ignoredSettings = std::ssize(autoscaler.ignored)};
  figures.metrics.reserve(metrics.size());
  for (const autoscaling::Metric& metric : metrics)
    figures.metrics.push_back({.name = k8s::Symbol(metric.query ? metric.name : describeMetric(metric)),
                               .target = inWholeUnits(metric, metric.target)});
  for (std::size_t index = 0; index < decision.proposals.size(); ++index) {
    const autoscaling::Proposal& proposal = decision.proposals[index];
    if (!proposal.failure.empty()) continue;
    figures.metrics.at(index).level = inWholeUnits(metrics[index], proposal.level);
    for (const autoscaling::RevisionLoad& load : proposal.revisions) {
      if (load.name.empty() || load.pods == 0) continue;
      LastDecision::Revision& revision = revisionFor(load, figures);
      revision.pods = std::max(revision.pods, load.pods);
      revision.levels[index] = inWholeUnits(metrics[index], load.level);
    }
  }
  return figures;
}

}  // namespace rollscale
