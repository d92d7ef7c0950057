#include <numeric>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "strategies/autoscaling/decision.h"
#include "strategies/pools/division.h"
#include "strategies/pools/thresholds.h"
#include "tests/property/draw.h"

namespace rollscale::testing {
namespace {

using autoscaling::Rate;

autoscaling::Rules drawRules(Duration period) {
  return {.window = std::chrono::seconds(draw(0, 60)),
          .rates = {{.unit = static_cast<Rate::Unit>(draw(0, 1)), .value = draw(1, 120), .period = period}}};
}

RC_GTEST_PROP(Calculator, BoundsAndRatePoliciesAlwaysHold, ()) {
  const Duration period = std::chrono::seconds(draw(1, 120));
  const autoscaling::Behavior behavior{.up = drawRules(period), .down = drawRules(period)};
  const autoscaling::Policy policy{.minReplicas = draw(1, 5),
                                   .maxReplicas = draw(5, 200),
                                   .behavior = draw(0, 3) == 3 ? std::nullopt : std::optional(behavior)};
  autoscaling::History history;
  std::map<Time, Count> counts{{Time::min(), draw(policy.minReplicas, policy.maxReplicas)}};
  for (Time now; counts.size() < 30; now += std::chrono::seconds(draw(15, 40))) {
    const Count current = counts.rbegin()->second;
    const Count desired = decide(policy, {.replicas = current},
                                 {{.replicas = draw(0, 3) == 3 ? kMaxCount : draw(-5, 250)}}, history, now)
                              .desired;
    RC_ASSERT(desired >= policy.minReplicas && desired <= policy.maxReplicas);
    const Count base = std::prev(counts.upper_bound(now - period))->second;
    const auto step = [&](const Rate& rate) {
      return rate.unit == Rate::Unit::Pods ? rate.value : (base * rate.value / 100) + 1;
    };
    if (policy.behavior && desired > current) RC_ASSERT(desired <= base + step(behavior.up.rates[0]));
    if (policy.behavior && desired < current) RC_ASSERT(desired >= base - step(behavior.down.rates[0]));
    if (!policy.behavior) RC_ASSERT(desired <= std::max<Count>(2 * current, 4));
    recordScale(policy, current, desired, history, now);
    counts[now] = desired;
  }
}

RC_GTEST_PROP(Calculator, WithSamplesMissingItStaysOrFollowsTheRest, (bool utilization)) {
  const autoscaling::Metric metric{
      .name = "memory",
      .type = utilization ? autoscaling::TargetType::Utilization : autoscaling::TargetType::AverageValue,
      .target = draw(1, 300)};
  const autoscaling::Requests requests{
      .containers = {{.name = "app", .amounts = {{.resource = "memory", .value = 100}}}}};
  autoscaling::Workload workload{.replicas = draw(1, 30), .readings = {{.perPod = {std::nullopt}}}};
  for (Count sampled = draw(1, 20); sampled > 0; --sampled)
    workload.readings[0].perPod.emplace_back(
        autoscaling::Sample{.value = draw(0, 9) == 9 ? INT64_MAX : draw(0, 400)});
  workload.readings[0].perPod.resize(workload.readings[0].perPod.size() +
                                     static_cast<std::size_t>(draw(0, 10)));
  workload.pods.resize(workload.readings[0].perPod.size(), {.requests = &requests});
  const autoscaling::Proposal proposal = proposeAsKubernetes({.metrics = {metric}}, 0, workload, {});
  RC_ASSERT(proposal.replicas == workload.replicas ||
            (proposal.replicas > workload.replicas) == (proposal.ratio > 1));
  RC_ASSERT(proposal.replicas >= 0 && proposal.replicas <= kMaxCount);
}

std::vector<pools::Pool> drawPools() {
  std::vector<pools::Pool> all(static_cast<std::size_t>(draw(1, 5)));
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Count least = draw(0, 3);
    all[index] = {.weight = draw(0, 7), .minReplicas = least, .maxReplicas = least + draw(0, 40)};
    if (index + 1 < all.size() && draw(0, 2) == 2)
      all[index].burstInto = draw(static_cast<Count>(index) + 1, std::ssize(all) - 1);
  }
  return all;
}

RC_GTEST_PROP(Division, SharesAddUpWithinBoundsAndNeverShrinkAsTheTotalGrows, ()) {
  const std::vector<pools::Pool> all = drawPools();
  const Count total = draw(0, 150);
  const std::vector<Count> shares = divide(total, all);
  const std::vector<Count> larger = divide(total + 1, all);
  Count least = 0;
  Count most = 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    RC_ASSERT(shares[index] >= all[index].minReplicas && shares[index] <= all[index].maxReplicas);
    RC_ASSERT(larger[index] >= shares[index]);
    if (const auto next = all[index].burstInto; next && shares[*next] > all[*next].minReplicas)
      RC_ASSERT(shares[index] == all[index].maxReplicas);
    least += all[index].minReplicas;
    most += all[index].maxReplicas;
  }
  RC_ASSERT(std::accumulate(shares.begin(), shares.end(), Count{0}) == std::clamp(total, least, most));
}

TEST(Division, IsWebstersWhateverTheSize) {
  const std::vector<pools::Pool> pair{{.weight = 1}, {.weight = 2}};
  EXPECT_EQ(divide(5, pair), (std::vector<Count>{2, 3}));
  EXPECT_EQ(divide(2'100'000'000, pair), (std::vector<Count>{700'000'000, 1'400'000'000}));
}

RC_GTEST_PROP(Thresholds, ConstantLoadSettles, (bool spreadOverAll)) {
  std::vector<pools::Pool> all = drawPools();
  std::vector<pools::Gauge> gauges;
  std::vector<Count> loads;
  for (pools::Pool& pool : all) {
    const Count floor = draw(0, 50);
    pool.thresholds = {.cpuMax = floor + draw(1, 50), .cpuMin = floor, .scaleBy = draw(1, 4)};
    gauges.push_back({.replicas = draw(0, 45)});
    loads.push_back(draw(0, 2000));
  }
  bool moved = true;
  for (int round = 0; round < 500 && moved; ++round) {
    const Count pods = std::accumulate(gauges.begin(), gauges.end(), Count{0},
                                       [](Count sum, const auto& gauge) { return sum + gauge.replicas; });
    for (std::size_t index = 0; index < all.size(); ++index) {
      pools::Gauge& gauge = gauges[index];
      gauge.cpu = gauge.replicas == 0
                      ? std::nullopt
                      : std::optional(spreadOverAll ? loads[0] / pods : loads[index] / gauge.replicas);
    }
    const std::vector<pools::Step> steps = stepByThresholds(all, gauges, 1, 1000);
    moved = false;
    for (std::size_t index = 0; index < all.size(); ++index) {
      moved |= std::exchange(gauges[index].replicas, steps[index].replicas) != steps[index].replicas;
      RC_ASSERT(steps[index].replicas >= all[index].minReplicas &&
                steps[index].replicas <= all[index].maxReplicas);
    }
  }
  RC_ASSERT(!moved);
}

}  // namespace
}  // namespace rollscale::testing
