#include <fmt/core.h>
#include <gtest/gtest.h>

#include "simulator/world/simulated_cluster.h"
#include "tests/support/releases.h"

// An observer beside the stock HPA, against a twin of the workload that rollscale controls.
namespace rollscale::testing {
namespace {

// The estimate was developed on seeds below 10,000.
constexpr unsigned kFirstShadowSeed = 700'000;

struct Agreement {
  double frames = 0;
  double ofEstimate = 0;
  double ofRealCount = 0;
};

void compareWithTwin(const Scene& scene, Agreement& agreement) {
  const sim::Scenario scenario = scenarioOf(scene);
  boost::json::value observer = scenario.contenders[1].autoscaler;
  observer.at("metadata").at("name") = "observer";
  observer.at("spec").as_object()["dryRun"] = true;
  std::map<Duration, Count> estimates{{Duration(), scene.replicas}};
  const sim::Outcome stock = play(
      scenario, scenario.contenders[0],
      {.onStart =
           [&](sim::SimulatedCluster& cluster) { cluster.server.store.create("autoscalers", observer, {}); },
       .onReport =
           [&](Duration at, const Report& report) {
             if (std::ranges::count(report.conditions, "Observing", &AutoscalerCondition::type) > 0)
               estimates[at] = report.desired;
           }});
  const sim::Outcome twin = play(scenario, scenario.contenders[1]);
  for (std::size_t index = 0; index < twin.frames.size(); ++index) {
    if (twin.frames[index].at < scenario.measureFrom) continue;
    const Count wanted = twin.frames[index].replicas;
    const auto isNear = [&](Count count) {
      return std::abs(count - wanted) <= 1 || 100 * std::abs(count - wanted) <= 15 * wanted;
    };
    agreement.frames += 1;
    agreement.ofEstimate += isNear(std::prev(estimates.upper_bound(twin.frames[index].at))->second) ? 1 : 0;
    agreement.ofRealCount += isNear(stock.frames[index].replicas) ? 1 : 0;
  }
}

TEST(RandomReleases, AnObserversEstimateFollowsATwinThatRollscaleControls) {
  const unsigned count = releasesToPlay(120);
  Agreement agreement;
  for (unsigned seed = kFirstShadowSeed; seed < kFirstShadowSeed + count; ++seed)
    compareWithTwin(drawRelease(seed, Pods::Untidy).scene, agreement);
  const double estimate = agreement.ofEstimate / agreement.frames;
  const double realCount = agreement.ofRealCount / agreement.frames;
  std::cout << fmt::format("Near the twin: the estimate for {:.1f}% of the time, the HPA for {:.1f}%\n",
                           100 * estimate, 100 * realCount);
  EXPECT_GT(estimate, realCount);
  EXPECT_GE(estimate, count < 100 ? 0.6 : 0.9);
}

}  // namespace
}  // namespace rollscale::testing
