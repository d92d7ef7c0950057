#include "strategies/autoscaling/supposed_count.h"

#include <algorithm>

namespace rollscale::autoscaling {
namespace {

// The pods whose load the ratio stands for. Some may serve without a sample, which only a shrink must allow
// for.
Count podsBehind(const Metric& metric, const Workload& workload, const Proposal& proposal, bool cautiously) {
  if (metric.isPerPod()) return std::max(proposal.measured.pods, cautiously ? workload.readyPods() : 0);
  if (metric.type == TargetType::AverageValue) return proposal.multiplier;
  return cautiously ? *workload.actualReplicas : std::min(workload.readyPods(), *workload.actualReplicas);
}

}  // namespace

void restateForSupposedCount(const Policy& policy, const Metric& metric, const Workload& workload,
                             double idle, Proposal& proposal) {
  if (workload.actualReplicas.value_or(workload.replicas) == workload.replicas || !proposal.failure.empty() ||
      proposal.multiplier == 0)
    return;
  const double fixed = std::min(idle, proposal.ratio);
  const auto spread = [&](bool cautiously) {
    const Count pods = podsBehind(metric, workload, proposal, cautiously);
    return fixed + ((proposal.ratio - fixed) * real(pods) / real(workload.replicas));
  };
  const double ratio = spread(false) > 1 ? spread(false) : std::min(spread(true), 1.0);
  proposal.supposedRatio = ratio;
  proposal.cautiousRatio.reset();
  if (metric.isPerPod() || metric.type == TargetType::Value) proposal.multiplier = workload.replicas;
  if (toleranceOf(policy).contains(ratio)) {
    conclude(proposal, Basis::WithinTolerance, workload.replicas);
  } else {
    conclude(proposal, Basis::Ratio, roundUp((ratio * real(workload.replicas)) - 1e-9));
  }
}

}  // namespace rollscale::autoscaling
