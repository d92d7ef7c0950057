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

// Thresholds stand in for a target: cpuMax is the top of the band.
Policy targetsOf(const Contender& contender) {
  AutoscalerRecord record = decodeAutoscaler(k8s::Field(contender.autoscaler));
  if (const auto& thresholds = record.pools[0].thresholds) {
    Count highest = 1;
    for (const pools::Pool& pool : record.pools)
      highest = std::max(highest, pool.thresholds.value_or(pools::Thresholds{}).cpuMax.value_or(100));
    record.policy.metrics[0].target = highest;
    autoscaling::Behavior& band = record.policy.behavior.emplace();
    band.up.tolerance = 0;
    band.down.tolerance =
        1 - (autoscaling::real(thresholds->cpuMin.value_or(0)) / autoscaling::real(highest));
  }
  return record.policy;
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
  for (const Contender& contender : scenario.contenders) {
    const autoscaling::Tolerance band = toleranceOf(policies_.emplace_back(targetsOf(contender)));
    band_ = {.low = std::min(band_.low, band.low), .high = std::max(band_.high, band.high)};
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
  for (const Policy& policy : policies_) {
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
  if (!overloadAt_) return ratioOf(group) > band_.high + kBandSlack;
  const double request = autoscaling::real(
      autoscaling::requestOf({.requests = &group.set->requests}, {.name = "cpu"}, {}).amount);
  if (request == 0)
    throw k8s::InputError("overloadAt is a percentage of the CPU request, and the pods have none");
  return group.cpu * 100 > *overloadAt_ * request;
}

}  // namespace rollscale::sim
