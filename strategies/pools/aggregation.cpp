#include "strategies/pools/aggregation.h"

#include <set>

namespace rollscale::pools {
namespace {

using autoscaling::Reading;

Reading aggregateReading(const autoscaling::Policy& policy, std::size_t metric, std::span<const Pool> pools,
                         std::span<const Member> members) {
  Reading whole{.failure = "no pool can be reached"};
  std::set<std::string_view> clusters;
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (!members[index].reachable) continue;
    const autoscaling::Workload& workload = members[index].workload;
    const Reading& part = workload.readings.at(metric);
    if (!part.failure.empty()) {
      whole.perPod.resize(whole.perPod.size() + workload.pods.size());
      if (clusters.empty()) whole.failure = "pool " + pools[index].name + ": " + part.failure;
      continue;
    }
    whole.failure.clear();
    whole.perPod.insert(whole.perPod.end(), part.perPod.begin(), part.perPod.end());
    whole.strays.insert(whole.strays.end(), part.strays.begin(), part.strays.end());
    // A query has one answer, whichever cluster it is asked for.
    if (!clusters.insert(policy.metrics[metric].query ? std::string_view() : pools[index].cluster).second)
      continue;
    whole.total.value = autoscaling::saturate(autoscaling::Sum{whole.total.value} + part.total.value);
    if (part.total.flaw != autoscaling::Sample::Flaw::None) whole.total.flaw = part.total.flaw;
  }
  return whole;
}

}  // namespace

autoscaling::Workload aggregate(const autoscaling::Policy& policy, std::span<const Pool> pools,
                                std::span<const Member> members) {
  autoscaling::Workload whole;
  for (const Member& member : members) {
    if (!member.reachable) continue;
    const autoscaling::Workload& part = member.workload;
    whole.replicas += part.replicas;
    whole.statusReplicas += part.statusReplicas;
    whole.pods.insert(whole.pods.end(), part.pods.begin(), part.pods.end());
    if (whole.selectorProblem.empty()) whole.selectorProblem = part.selectorProblem;
    whole.selectorShared |= part.selectorShared;
    whole.cacheIsBehind |= part.cacheIsBehind;
  }
  for (std::size_t metric = 0; metric < policy.metrics.size(); ++metric) {
    whole.readings.push_back(aggregateReading(policy, metric, pools, members));
  }
  return whole;
}

}  // namespace rollscale::pools
