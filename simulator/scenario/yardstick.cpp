#include "simulator/scenario/yardstick.h"

#include <algorithm>
#include <array>

#include "strategies/autoscaling/requests.h"

namespace rollscale::sim {
namespace {

using autoscaling::Metric;
using autoscaling::Policy;

// The HPA truncates to whole percentages, so it cannot tell the last fraction of one from the band's edge.
constexpr double kBandSlack = 0.02;

// Thresholds stand in for a target: a pool's cpuMax is the top of its band. They say nothing of other pools.
std::optional<Policy> policyFor(const AutoscalerRecord& record,
                                const std::pair<std::string, std::string>& workload) {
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

// What one of the group's pods may use, in thousandths. It is 0 where the target says nothing about a pod.
double allowanceOf(const Group& group, const Metric& metric, const Policy& policy) {
  const double target = autoscaling::real(metric.target);
  if (metric.type == autoscaling::TargetType::AverageValue || metric.query) return target;
  if (metric.type == autoscaling::TargetType::Value) return 0;
  return target / 100 *
         autoscaling::real(requestOf({.requests = &group.set->requests}, metric, policy).amount);
}

}  // namespace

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

std::optional<double> Yardstick::ratioOf(const Group& group) const {
  if (group.set->readyPods() == 0) return std::nullopt;
  struct Use {
    double amount = 0;
    double allowance = 0;
  };
  Use cpu{.amount = group.cpu};
  Use memory{.amount = group.memory * 1000};
  Use requests{.amount = group.requestsPerPod * 1000};
  for (const Policy& policy : targetsOf(*group.placement).policies) {
    for (const Metric& metric : policy.metrics) {
      Use& other = metric.isResource() || metric.isMemory() ? memory : requests;
      Use& use = metric.isCpu() || (metric.query && metric.query->subject == autoscaling::Query::Subject::Cpu)
                     ? cpu
                     : other;
      use.allowance = std::max(use.allowance, allowanceOf(group, metric, policy));
    }
  }
  std::optional<double> highest;
  for (const Use& use : {cpu, memory, requests}) {
    if (use.allowance > 0) highest = std::max(highest.value_or(0), use.amount / use.allowance);
  }
  return highest;
}

bool Yardstick::isOverloaded(const Group& group) const {
  if (group.trafficShare == 0) return false;
  if (!overloadAt_) return ratioOf(group) > bandOf(*group.placement).high + kBandSlack;
  const double request = autoscaling::real(
      autoscaling::requestOf({.requests = &group.set->requests}, {.name = "cpu"}, {}).amount);
  if (request == 0)
    throw k8s::InputError("overloadAt is a percentage of the CPU request, and the pods have none");
  return group.cpu * 100 > *overloadAt_ * request;
}

}  // namespace rollscale::sim
