#include "strategies/autoscaling/proposal.h"

#include <algorithm>

namespace rollscale::autoscaling {
namespace {

// Pods without a usable sample are assumed to argue against the change that the others suggest.
void reconsider(Proposal& proposal, const Policy& policy, const Metric& metric, const Measurement& pods,
                const Tally& sampled, Count strays, Count current) {
  Tally all = sampled;
  if (proposal.ratio < 1) all = all + pods.missing;
  if (proposal.ratio > 1)
    all = all + Tally{.pods = pods.missing.pods, .request = pods.missing.request} + pods.unready;
  const double ratio = ratioOf(all, metric);
  proposal.cautiousRatio = ratio;
  proposal.multiplier = all.pods + strays;
  const Count replicas = roundUp(ratio * real(proposal.multiplier));
  const bool reversed = (proposal.ratio < 1 && ratio > 1) || (proposal.ratio > 1 && ratio < 1);
  const bool contrary = (ratio < 1 && replicas > current) || (ratio > 1 && replicas < current);
  if (toleranceOf(policy).contains(ratio)) {
    conclude(proposal, Basis::WithinTolerance, current);
  } else if (reversed || contrary) {
    conclude(proposal, Basis::Inconclusive, current);
  } else {
    conclude(proposal, Basis::Ratio, replicas);
  }
}

Proposal proposePerPod(const Policy& policy, const Metric& metric, const Workload& workload,
                       const Reading& reading, Time now) {
  if (workload.pods.empty()) return {.failure = "no pods match the selector"};
  Measurement pods = measure(policy, metric, workload.pods, reading, now);
  Proposal proposal{.failure = pods.failure, .measured = pods.measured, .omitted = std::move(pods.omitted)};

  // A sample of a pod that we do not know has no request, so it joins averages but not percentages.
  const bool utilization = metric.type == TargetType::Utilization;
  Tally strays;
  for (const Sample& sample : reading.strays) {
    if (sample.flaw == Sample::Flaw::None) strays = strays + Tally{.pods = 1, .usage = sample.value};
  }
  const Tally sampled = utilization ? pods.measured : pods.measured + strays;
  if (proposal.failure.empty() && sampled.pods == 0) proposal.failure = "no ready pod has a usable sample";
  if (proposal.failure.empty() && utilization && sampled.request == 0) {
    proposal.failure = "the sampled pods request no " + metric.name;
  }
  if (!proposal.failure.empty()) return proposal;

  proposal.level = levelOf(sampled, metric);
  proposal.ratio = ratioOf(sampled, metric);
  proposal.multiplier = pods.measured.pods;
  if (pods.missing.pods > 0 || (pods.unready.pods > 0 && proposal.ratio > 1)) {
    reconsider(proposal, policy, metric, pods, sampled, utilization ? strays.pods : 0, workload.replicas);
  } else if (toleranceOf(policy).contains(proposal.ratio)) {
    conclude(proposal, Basis::WithinTolerance, workload.replicas);
  } else {
    conclude(proposal, Basis::Ratio, roundUp(proposal.ratio * real(proposal.multiplier)));
  }
  return proposal;
}

Proposal proposeForValue(const Policy& policy, const Metric& metric, const Workload& workload, Milli value) {
  Proposal proposal{.level = value, .ratio = real(value) / real(metric.target), .multiplier = 1};
  if (workload.replicas > 0) {
    if (toleranceOf(policy).contains(proposal.ratio)) {
      conclude(proposal, Basis::WithinTolerance, workload.replicas);
      return proposal;
    }
    if (workload.pods.empty()) return {.failure = "no pods match the selector"};
    proposal.multiplier = std::ranges::count_if(workload.pods, [&](const Pod& pod) {
      return policy.calculation == Calculation::Kubernetes ? pod.state.isServing() : pod.state.takesTraffic();
    });
  }
  conclude(proposal, Basis::Ratio, roundUp(proposal.ratio * real(proposal.multiplier)));
  return proposal;
}

Proposal proposeForAverage(const Policy& policy, const Metric& metric, const Workload& workload,
                           Milli value) {
  const Count pods = workload.statusReplicas;
  Proposal proposal{.level = pods == 0 ? value : saturate((Sum{value} + pods - 1) / pods),
                    .multiplier = pods};
  if (pods > 0) proposal.ratio = real(value) / (real(metric.target) * real(pods));
  if (pods > 0 && toleranceOf(policy).contains(proposal.ratio)) {
    conclude(proposal, Basis::WithinTolerance, pods);
  } else {
    conclude(proposal, Basis::Ratio, roundUp(real(value) / real(metric.target)));
  }
  proposal.measured.usage = value;
  return proposal;
}

}  // namespace

Tolerance toleranceOf(const Policy& policy) {
  const double standard = Rules().tolerance;
  return {.low = 1.0 - (policy.behavior ? policy.behavior->down.tolerance : standard),
          .high = 1.0 + (policy.behavior ? policy.behavior->up.tolerance : standard)};
}

Proposal proposeAsKubernetes(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                             Time now) {
  const Metric& metric = policy.metrics.at(metricIndex);
  const Reading& reading = workload.readings.at(metricIndex);
  if (!reading.failure.empty()) return {.failure = reading.failure};
  if (metric.isPerPod()) return proposePerPod(policy, metric, workload, reading, now);
  if (reading.total.flaw == Sample::Flaw::Stale) return {.failure = "its sample is out of date"};
  if (reading.total.flaw == Sample::Flaw::FromTheFuture) return {.failure = "its sample is from the future"};
  return metric.type == TargetType::Value ? proposeForValue(policy, metric, workload, reading.total.value)
                                          : proposeForAverage(policy, metric, workload, reading.total.value);
}

}  // namespace rollscale::autoscaling
