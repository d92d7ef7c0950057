#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/manifests.h"
#include "tests/support/scenes.h"

// Releases of pods that are noisy, unevenly loaded or warming up. Each pod idles at 20m against a target of
// 60m, so it serves 40 requests a second.
namespace rollscale::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

Scene untidyScene(const std::string& strategy, Count replicas, const std::string& load,
                  const std::string& pods) {
  return {.strategy = strategy,
          .policy = "minReplicas: 2, maxReplicas: 100, " + utilizationYaml("cpu", 60),
          .replicas = replicas,
          .load = load,
          .pods = "idleCpu: 20m, cpuPerRequest: 1m, " + pods,
          .duration = "16m"};
}

// The outcomes in ten worlds.
std::vector<sim::Outcome> playSeeds(Scene scene) {
  std::vector<sim::Outcome> outcomes;
  for (int seed = 200'001; seed <= 200'010; ++seed) {
    scene.more = fmt::format("seed: {}, overloadAt: 75", seed);
    outcomes.push_back(playOurs(scene));
  }
  return outcomes;
}

std::vector<Count> sortedPeaks(const std::vector<sim::Outcome>& outcomes) {
  std::vector<Count> peaks;
  peaks.reserve(outcomes.size());
  for (const sim::Outcome& outcome : outcomes) peaks.push_back(rangeOfCounts(outcome).second);
  std::ranges::sort(peaks);
  return peaks;
}

TEST(RolloutAwareOnUntidyPods, WarmUpIsNotDemand) {
  const std::vector<Count> peaks = sortedPeaks(playSeeds(untidyScene(
      canaryYaml("", {20, 50, 80}, 2), 3, "115", "startUp: 10s, warmUpCpu: 150m, noise: 0.05, skew: 0.05")));
  EXPECT_EQ(peaks[6], 3);
  EXPECT_LE(peaks.back(), 4);
}

TEST(RolloutAwareOnUntidyPods, AFavouredPodIsNotAHeavierRevision) {
  const std::vector<Count> peaks = sortedPeaks(playSeeds(
      untidyScene(canaryYaml("", {20, 50, 80}, 2), 8, "305", "startUp: 10s, noise: 0.05, skew: 0.25")));
  EXPECT_EQ(peaks[7], 8);
}

// 330 requests need 8.25 pods, and 7 are not overloaded.
TEST(RolloutAwareOnUntidyPods, SlowWarmersMeetARiseWithoutRunningAway) {
  for (const std::string& fields : {std::string(), std::string(kRouted)}) {
    const std::vector<sim::Outcome> outcomes = playSeeds(untidyScene(
        canaryYaml(fields, {20, 50, 80}, 2), 4, "[{at: 0s, requests: 125}, {at: 4m, requests: 330}]",
        "startUp: 45s, warmUpCpu: 200m, warmUp: 120s, noise: 0.05, skew: 0.05"));
    EXPECT_LE(sortedPeaks(outcomes)[5], 10);
    EXPECT_LE(sortedPeaks(outcomes).back(), 12);
    for (const sim::Outcome& outcome : outcomes) {
      EXPECT_GE(frameAt(outcome, 6min).replicas, 7) << story(outcome);
      EXPECT_THAT(story(outcome), Not(HasSubstr("MorePodsDoNotHelp")));
    }
  }
}

// 400 requests need 10 pods. The new ones are ready at 1:10, and stable has no traffic from then on.
TEST(RolloutAwareOnUntidyPods, ASpikeCountsWhileEveryPodIsYoung) {
  for (const std::string& strategy :
       {std::string("blueGreen: {activeService: NAME-main}"), canaryYaml(kRouted, {}, 0), std::string()}) {
    for (const char* setting : {"", ", warmUpSeconds: 120"}) {
      Scene scene = untidyScene(strategy, 3, "[{at: 0s, requests: 115}, {at: 110s, requests: 400}]",
                                "startUp: 10s, warmUpCpu: 150m, noise: 0.05");
      scene.policy += setting;
      for (const sim::Outcome& outcome : playSeeds(scene)) {
        SCOPED_TRACE(strategy + setting + story(outcome));
        EXPECT_GE(frameAt(outcome, 160s).replicas, 6);
        EXPECT_GE(frameAt(outcome, 210s).replicas, 8);
        EXPECT_THAT(story(outcome), Not(HasSubstr("cpu is 0%")));
      }
    }
  }
}

// 360 requests need 9 pods. The HPA takes the new pods' warm-up for more demand.
TEST(RolloutAwareOnUntidyPods, WarmUpAfterARiseIsNotDemandAtRestEither) {
  Scene scene = untidyScene("", 4, "[{at: 0s, requests: 150}, {at: 4m, requests: 360}]",
                            "startUp: 10s, warmUpCpu: 150m");
  scene.deployAt.clear();
  const std::vector<sim::Outcome> outcomes = playBoth(scene);
  EXPECT_GE(rangeOfCounts(outcomes[0]).second, 13);
  EXPECT_LE(rangeOfCounts(outcomes[1]).second, 10) << story(outcomes[1]);
}

// 1,800 requests need 45 pods, and 41 are within the tolerance.
TEST(RolloutAwareOnUntidyPods, AHealthyCanaryWithAllTheTrafficFollowsTheLoad) {
  for (const char* rise :
       {"{at: 5m, requests: 400}, {at: 12m, requests: 1800, ramp: true}", "{at: 5m, requests: 1800}"}) {
    for (const sim::Outcome& outcome : playSeeds(
             untidyScene(canaryYaml(kRouted, {100}, 60), 10,
                         fmt::format("[{{at: 0s, requests: 400}}, {}]", rise), "noise: 0.1, skew: 0.15"))) {
      EXPECT_GE(outcome.frames.back().replicas, 40) << story(outcome);
      EXPECT_LE(outcome.summary.overloaded, 4min) << story(outcome);
    }
  }
}

// 400 requests need 10 pods.
TEST(RolloutAwareOnUntidyPods, AnIdleWorkloadMeetsASpike) {
  for (const std::string& fields : {std::string(), std::string(kRouted)}) {
    for (const sim::Outcome& outcome : playSeeds(
             untidyScene(canaryYaml(fields, {20}, 60), 2, "[{at: 0s, requests: 0}, {at: 10m, requests: 400}]",
                         "startUp: 10s, warmUpCpu: 50m, noise: 0.1, skew: 0.1"))) {
      EXPECT_GE(frameAt(outcome, 11min).replicas, 8) << story(outcome);
      EXPECT_LE(outcome.summary.overloaded, 90s) << story(outcome);
    }
  }
}

// 80 requests need 2 pods, and memory does not move with traffic. Noise hides what the canary would need.
TEST(RolloutAwareOnUntidyPods, ASmallCanaryDoesNotHoldThePeak) {
  Scene scene = untidyScene(canaryYaml(kRouted, {1}, 600), 20,
                            "[{at: 0s, requests: 780}, {at: 5m, requests: 80}]", "memory: 39Mi, noise: 0.05");
  scene.policy =
      "maxReplicas: 60, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, "
      "averageUtilization: 60}}}, {type: Resource, resource: {name: memory, target: {type: Utilization, "
      "averageUtilization: 80}}}]";
  scene.duration = "45m";
  for (const sim::Outcome& outcome : playSeeds(scene)) {
    EXPECT_LE(outcome.frames.back().replicas, 8) << story(outcome);
    EXPECT_EQ(outcome.summary.overloaded, 0s);
  }
}

// An idle cost that is misjudged while a canary has a hundredth of the traffic must not outlast that step.
TEST(RolloutAwareOnUntidyPods, ConstantLoadNeverLosesPods) {
  Scene scene = untidyScene(canaryYaml(std::string(kRouted) + "dynamicStableScale: true, ", {1, 10, 100}, 2),
                            8, "440", "startUp: 60s, noise: 0.05, skew: 0.05");
  scene.pods.replace(0, 12, "idleCpu: 3m");
  for (const sim::Outcome& outcome : playSeeds(scene))
    EXPECT_EQ(rangeOfCounts(outcome).first, 8) << story(outcome);
}

// The weight changes at 5:30, when the load halves too. A sample of a minute must first begin after that.
TEST(RolloutAwareOnUntidyPods, TheWaitAfterAWeightChangeFollowsTheScrapes) {
  const auto firstShrink = [](const std::string& interval) {
    Scene scene = untidyScene(canaryYaml(kRouted, {10, 50}, 4, "{setCanaryScale: {weight: 100}}, "), 10,
                              "[{at: 0s, requests: 400}, {at: 330s, requests: 100}]", "startUp: 30s");
    scene.policy += ", behavior: {scaleDown: {stabilizationWindowSeconds: 0}}";
    scene.more = "scrapeInterval: " + interval;
    const sim::Outcome outcome = playOurs(scene);
    return std::ranges::find_if(outcome.frames, [](const sim::Frame& frame) { return frame.replicas < 10; })
               ->at -
           330s;
  };
  EXPECT_GE(firstShrink("15s"), 50s);
  EXPECT_LE(firstShrink("15s"), 80s);
  EXPECT_GE(firstShrink("60s"), 95s);
}

}  // namespace
}  // namespace rollscale::testing
