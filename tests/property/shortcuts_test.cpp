#include <fmt/core.h>
#include <gtest/gtest.h>

#include "simulator/scenario/chance.h"
#include "simulator/scenario/sketch.h"
#include "tests/support/manifests.h"
#include "tests/support/releases.h"

// The quick ways of playing a scenario, against the one that goes through JSON and the whole operator.
namespace rollscale::testing {
namespace {

std::vector<std::string> decisionsOf(const sim::Outcome& outcome) {
  std::vector<std::string> lines;
  lines.reserve(outcome.timeline.size());
  for (const sim::Entry& entry : outcome.timeline)
    lines.push_back(fmt::format("{} {} {}", entry.at.count(), entry.to.value_or(-1), entry.text));
  return lines;
}

TEST(Shortcuts, TheShortPathMakesTheSameDecisionsAtTheSameMoments) {
  for (unsigned seed = 50'000; seed < 50'000 + releasesToPlay(40); ++seed) {
    const sim::Scenario scenario = scenarioOf(drawRelease(seed, Pods::Untidy).scene);
    for (const sim::Contender& contender : scenario.contenders) {
      const sim::Outcome quick = play(scenario, contender);
      const sim::Outcome slow = play(scenario, contender, {}, sim::Path::Long);
      ASSERT_EQ(decisionsOf(quick), decisionsOf(slow)) << "seed " << seed;
      ASSERT_EQ(quick.summary.podHours, slow.summary.podHours);
      ASSERT_EQ(quick.summary.overloaded, slow.summary.overloaded);
    }
  }
}

TEST(Shortcuts, ASketchCostsAboutWhatTheScenarioDoes) {
  double sketchedOverload = 0;
  double playedOverload = 0;
  for (unsigned seed = 0; seed < releasesToPlay(12); ++seed) {
    const sim::Chance chance(seed);
    std::string load;
    for (std::uint64_t minute = 0; minute < 180; minute += 3)
      load += fmt::format("{{at: {}m, requests: {:.0f}}}, ", minute, 300 * chance.of(minute).logNormal(0.35));
    const auto between = [&](std::string_view subject, int least, int most) {
      return static_cast<int>(std::lerp(least, most, chance.of(subject).uniform()));
    };
    const sim::Scenario scenario =
        scenarioOf({.policy = fmt::format(
                        "maxReplicas: 90, behavior: {{scaleDown: {{stabilizationWindowSeconds: {}}}}}, {}",
                        between("window", 60, 900), utilizationYaml("cpu", between("target", 60, 90))),
                    .load = "[" + load + "]",
                    .pods = fmt::format("startUp: {}s, idleCpu: 5m, cpuPerRequest: 3m, noise: 0.1, skew: 0.1",
                                        between("start-up", 10, 150)),
                    .more = "overloadAt: 100",
                    .deployAt = "",
                    .duration = "3h"});
    const sim::Contender& contender = scenario.contenders[seed % 2];
    const sim::Summary played = play(scenario, contender).summary;
    const sim::Cost sketched =
        sim::Sketch(scenario, contender).costOf(contender.autoscaler, {}, scenario.duration);
    EXPECT_NEAR(sketched.podHours, played.podHours, 0.06 * played.podHours) << "seed " << seed;
    sketchedOverload += minutesIn(sketched.overloaded);
    playedOverload += minutesIn(played.overloaded);
  }
  EXPECT_GT(playedOverload, 20);
  EXPECT_NEAR(sketchedOverload, playedOverload, 0.2 * playedOverload);
}

}  // namespace
}  // namespace rollscale::testing
