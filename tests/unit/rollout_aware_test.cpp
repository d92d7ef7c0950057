#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/manifests.h"
#include "tests/support/scenes.h"

// One test for each row of the table in docs/rollout-aware.md.
namespace rollscale::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

struct ReleaseKind {
  std::string name;
  std::string fields;
  std::string firstSteps;
};

std::ostream& operator<<(std::ostream& out, const ReleaseKind& kind) {
  return out << kind.name;
}

bool isOverloaded(const sim::Frame& frame) {
  return std::ranges::any_of(frame.groups, [](const sim::GroupFrame& group) {
    return group.trafficShare > 0 && group.ratio > 1.12;
  });
}

// Ten pods carry 300 requests a second at exactly the target: 20m idle and 30m of work each.
// No window hides a wrong proposal.
Scene baseScene(const std::string& strategy, const std::string& metrics = utilizationYaml("cpu", 50)) {
  return {.strategy = strategy,
          .policy = "maxReplicas: 100, behavior: {scaleDown: {stabilizationWindowSeconds: 0}}, " + metrics,
          .load = "300",
          .pods = "idleCpu: 20m, cpuPerRequest: 1m, memory: 50Mi"};
}

class EveryRelease : public ::testing::TestWithParam<ReleaseKind> {
 protected:
  static bool isBlueGreen() { return GetParam().name == "BlueGreen"; }
  static bool isPinned() { return GetParam().name.ends_with("Pinned"); }
  static std::string strategy(const std::vector<int>& weights, int minutes) {
    if (isBlueGreen())
      return fmt::format("blueGreen: {{activeService: NAME-main, autoPromotionSeconds: {}}}",
                         std::ssize(weights) * 60 * minutes);
    return canaryYaml(GetParam().fields, weights, minutes, GetParam().firstSteps);
  }
};

INSTANTIATE_TEST_SUITE_P(
    RolloutAware, EveryRelease,
    ::testing::Values(ReleaseKind{"Basic"}, ReleaseKind{"Routed", kRouted},
                      ReleaseKind{"Dynamic", std::string(kRouted) + "dynamicStableScale: true, "},
                      ReleaseKind{"FullScale", kRouted, "{setCanaryScale: {weight: 100}}, "},
                      ReleaseKind{"DynamicFullScale", std::string(kRouted) + "dynamicStableScale: true, ",
                                  "{setCanaryScale: {weight: 100}}, "},
                      ReleaseKind{"Pinned", kRouted, "{setCanaryScale: {replicas: 2}}, "},
                      ReleaseKind{"BlueGreen"}),
    ::testing::PrintToStringParamName());

TEST_P(EveryRelease, ConstantLoadKeepsTheCountConstant) {
  for (const std::string& metrics :
       {utilizationYaml("cpu", 50), utilizationYaml("memory", 50),
        std::string("metrics: [{type: External, external: {metric: {name: load}, target: {type: "
                    "AverageValue, averageValue: 30}}}]")}) {
    for (const char* delay : {"routerDelay: 0s", "routerDelay: 30s"}) {
      Scene scene = baseScene(strategy({5, 25, 65, 90, 100}, 4), metrics);
      scene.more = delay;
      const sim::Outcome outcome = playOurs(scene);
      EXPECT_EQ(rangeOfCounts(outcome), (std::pair<Count, Count>(10, 10)))
          << metrics << delay << story(outcome);
      EXPECT_EQ(frameAt(outcome, 30min).groups.size(), 1) << "the release must have run to its end";
    }
  }
}

TEST_P(EveryRelease, AHeavierRevisionIsGivenPodsUntilItIsWithinTolerance) {
  Scene scene = baseScene(strategy({80}, isBlueGreen() ? 5 : 20));
  scene.canary = "cpuPerRequest: 1700u";
  const sim::Outcome outcome = playOurs(scene);
  if (!isPinned()) {
    EXPECT_FALSE(isOverloaded(frameAt(outcome, 12min))) << story(outcome);
  }
  EXPECT_LE(rangeOfCounts(outcome).second, 20) << story(outcome);
}

// Where the stock HPA has run away before the load comes, it meets it with pods that a constant count cannot
// have.
TEST_P(EveryRelease, WhenLoadTriplesOverloadEndsNoLaterThanUnderTheStockHpa) {
  const auto lastOverload = [](const sim::Outcome& outcome) {
    const auto last = std::find_if(outcome.frames.rbegin(), outcome.frames.rend(), isOverloaded);
    return last == outcome.frames.rend() ? Duration::zero() : last->at;
  };
  int compared = 0;
  for (const char* costs : {"idleCpu: 20m, cpuPerRequest: 1m", "idleCpu: 2m, cpuPerRequest: 1600u"}) {
    for (const int weight : isPinned() ? std::vector{0, 5} : std::vector{10, 50, 80}) {
      Scene scene = baseScene(strategy({weight}, 40));
      scene.pods = costs;
      scene.load = "[{at: 0s, requests: 300}, {at: 10m, requests: 900}]";
      const std::vector<sim::Outcome> outcomes = playBoth(scene);
      SCOPED_TRACE(fmt::format("{} at {}{}{}", costs, weight, story(outcomes[0]), story(outcomes[1])));
      EXPECT_LE(lastOverload(outcomes[1]).count(), Duration(11min + 30s).count());
      if (frameAt(outcomes[0], 9min).replicas > 12) continue;
      ++compared;
      EXPECT_LE(lastOverload(outcomes[1]).count(), lastOverload(outcomes[0]).count());
    }
  }
  EXPECT_GE(compared, 2);
}

TEST_P(EveryRelease, ABrokenCanaryStopsGrowingAndIsNamed) {
  for (const auto& [resource, fault] :
       {std::pair("cpu", "idleCpu: 150m"), {"cpu", "idleCpu: 55m"}, {"memory", "leakPerMinute: 10Mi"}}) {
    for (const int weight : {20, 60, 100}) {
      Scene scene = baseScene(strategy({weight}, 40), utilizationYaml(resource, 50));
      scene.canary = fault;
      const sim::Outcome outcome = playOurs(scene);
      SCOPED_TRACE(fmt::format("{} at {}{}", fault, weight, story(outcome)));
      const bool harmless = isPinned() || isBlueGreen();
      EXPECT_LE(rangeOfCounts(outcome).second, harmless ? 10 : 22);
      if (!harmless) {
        EXPECT_THAT(story(outcome), HasSubstr("MorePodsDoNotHelp: ReplicaSet web-"));
      }
    }
  }
}

TEST_P(EveryRelease, LoadThatOnlyTheCanaryOrPreviewGetsDoesNotInflateStable) {
  if (GetParam().name == "Basic") return;  // its canary has no pods at weight 0
  Scene scene = baseScene(strategy({isPinned() ? 10 : 0}, 20));
  // A preview's load test ends just before the switch, so the first samples after it still show it.
  scene.events =
      fmt::format("{{at: 3m, do: previewLoad, requests: 5000}}, {{at: {}, do: previewLoad, requests: 0}}",
                  isBlueGreen() ? "21m25s" : "20m");
  const sim::Outcome outcome = playOurs(scene);
  EXPECT_EQ(rangeOfCounts(outcome), (std::pair<Count, Count>(10, 10))) << story(outcome);
}

TEST_P(EveryRelease, TheCountIsAlreadyEnoughForAnAbortOrAPromotion) {
  for (const int weight : {20, 50, 90}) {
    // Here the new revision is cheaper, which must not shrink the count below what stable needs.
    Scene cheaper = baseScene(strategy({weight}, 40));
    cheaper.canary = "cpuPerRequest: 300u, idleCpu: 5m";
    cheaper.events = "{at: 15m, do: abort}";
    EXPECT_EQ(rangeOfCounts(playOurs(cheaper)).first, 10) << weight << story(playOurs(cheaper));

    // Here the load doubles, and extra pods hide it. Twenty pods are at target, and eighteen within
    // tolerance.
    Scene busier = baseScene(strategy({weight}, 40));
    busier.load = "[{at: 0s, requests: 300}, {at: 8m, requests: 600}]";
    const sim::Outcome outcome = playOurs(busier);
    if (!isPinned()) {
      EXPECT_GE(frameAt(outcome, 15min).replicas, 17) << weight << story(outcome);
    }
  }
}

TEST(RolloutAware, FallingLoadLowersTheCountDuringARelease) {
  Scene scene = baseScene(canaryYaml(kRouted, {50}, 40));
  scene.pods = "idleCpu: 5m, cpuPerRequest: 1500u";
  scene.load = "[{at: 0s, requests: 300}, {at: 8m, requests: 100}]";
  const sim::Outcome outcome = playOurs(scene);
  EXPECT_THAT(frameAt(outcome, 20min).replicas, ::testing::AllOf(::testing::Ge(4), ::testing::Le(5)))
      << story(outcome);
}

TEST(RolloutAware, AResetIsRestoredOnceAndARepeatIsReported) {
  Scene scene = baseScene(canaryYaml("", {50}, 40));
  scene.events =
      "{at: 5m1s, do: scale}, {at: 7m1s, do: scale, replicas: 2}, {at: 25m1s, do: scale, replicas: 0}";
  const sim::Outcome outcome = playOurs(scene);
  EXPECT_EQ(frameAt(outcome, 5min + 5s).replicas, 10);
  EXPECT_EQ(frameAt(outcome, 7min + 5s).replicas, 2);
  EXPECT_THAT(story(outcome),
              HasSubstr("ReplicasOverwritten: argocd-controller keeps resetting spec.replicas"));
  EXPECT_GE(frameAt(outcome, 15min).replicas, 9) << story(outcome);
  EXPECT_EQ(frameAt(outcome, 30min).replicas, 0);
}

TEST(RolloutAware, AMetricsOutageShrinksNothing) {
  Scene scene = baseScene(canaryYaml("", {}, 0));
  scene.load = "[{at: 0s, requests: 300}, {at: 11m, requests: 30}]";
  scene.events = "{at: 10m, do: metricsOutage, for: 10m}";
  const sim::Outcome outcome = playOurs(scene);
  EXPECT_EQ(frameAt(outcome, 20min).replicas, 10);
  EXPECT_LT(frameAt(outcome, 21min).replicas, 10);
}

}  // namespace
}  // namespace rollscale::testing
