#include "simulator/scenario/yardstick.h"

#include <algorithm>

#include "reconciler/records/autoscaler_record.h"
#include "strategies/autoscaling/requests.h"

namespace rollscale::sim {
namespace {

using autoscaling::Metric;
using autoscaling::Policy;

// The HPA truncates to whole percentages, so it cannot tell the last fraction of one from the band's edge.
constexpr double kBandSlack = 0.02;

// Thresholds stand in for a target: a pool's cpuMax is the top of its band. They say nothing of other pools.
std::optional<Policy> policyFor(const AutoscalerRecord& record, const Yardstick::Workload& workload) {
  if (!record.pools[0].thresholds) return record.policy;
  const auto pool = std::ranges::find(record.pools, workload, [](const pools::Pool& each) {
    return std::pair(each.cluster, each.targetName);
  });
  if (pool == record.pools.end()) return std::nullopt;
  const pools::Thresholds thresholds = pool->thresholds.value_or(pools::Thresholds());
  Policy policy = record.policy;
  policy.metrics[0].target = thresholds.cpuMax.value_or(100);
  autoscaling::Behavior& band = policy.behavior.emplace();
  band.up.tolerance = 0;
  band.down.tolerance =
      1 - (autoscaling::real(thresholds.cpuMin.value_or(0)) / autoscaling::real(policy.metrics[0].target));
  return policy;
}

}  // namespace

double PodUse::* PodUse::of(const Metric& metric) {
  if (metric.measuresCpu()) return &PodUse::cpu;
  return metric.isResource() || metric.isMemory() ? &PodUse::memory : &PodUse::requests;
}

double allowanceOf(const autoscaling::Requests& requests, const Metric& metric, const Policy& policy) {
  const double target = autoscaling::real(metric.target);
  if (metric.type == autoscaling::TargetType::AverageValue || metric.query) return target;
  if (metric.type == autoscaling::TargetType::Value) return 0;
  return target / 100 * autoscaling::real(requestOf({.requests = &requests}, metric, policy).amount);
}

std::optional<double> Gauge::ratioOf(const PodUse& used) const {
  std::optional<double> highest;
  for (const auto field : {&PodUse::cpu, &PodUse::memory, &PodUse::requests}) {
    if (allowed.*field > 0) highest = std::max(highest.value_or(0), used.*field / allowed.*field);
  }
  return highest;
}

bool Gauge::isOverloaded(const PodUse& used) const {
  return highestCpu ? used.cpu > *highestCpu : ratioOf(used) > highestRatio;
}

Yardstick::Yardstick(const Scenario& scenario) : overloadAt_(scenario.overloadAt) {
  std::vector<AutoscalerRecord> records;
  for (const Contender& contender : scenario.contenders) {
    for (const pools::Pool& pool :
         records.emplace_back(decodeAutoscaler(k8s::Field(contender.autoscaler))).pools)
      byWorkload_.try_emplace({pool.cluster, pool.targetName});
  }
  for (auto& [workload, targets] : byWorkload_) {
    for (const AutoscalerRecord& record : records) {
      const std::optional<Policy> policy = policyFor(record, workload);
      if (!policy) continue;
      const autoscaling::Tolerance band = toleranceOf(targets.policies.emplace_back(*policy));
      targets.band = {.low = std::min(targets.band.low, band.low),
                      .high = std::max(targets.band.high, band.high)};
    }
  }
}

Gauge Yardstick::gaugeFor(const Workload& workload, const autoscaling::Requests& requests) const {
  const Targets& targets = byWorkload_.at(workload);
  Gauge gauge{.highestRatio = targets.band.high + kBandSlack};
  for (const Policy& policy : targets.policies) {
    for (const Metric& metric : policy.metrics) {
      double& allowed = gauge.allowed.*PodUse::of(metric);
      allowed = std::max(allowed, allowanceOf(requests, metric, policy));
    }
  }
  if (!overloadAt_) return gauge;
  const double request =
      autoscaling::real(autoscaling::requestOf({.requests = &requests}, {.name = "cpu"}, {}).amount);
  if (request == 0)
    throw k8s::InputError("overloadAt is a percentage of the CPU request, and the pods have none");
  gauge.highestCpu = *overloadAt_ * request / 100;
  return gauge;
}

}  // namespace rollscale::sim
