#include <iostream>
#include <random>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/manifests.h"
#include "tests/support/releases.h"

namespace rollscale::testing {
namespace {

// The calculation was tuned on other draws.
constexpr unsigned kFirstQuerySeed = 700'000;

// A release of untidy pods, each of which should take 60 requests a second, under load that changes at most
// once.
Scene drawQueriedRelease(unsigned seed) {
  std::mt19937 random(seed);
  const auto pick = [&]<typename Value>(std::initializer_list<Value> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const std::vector<int> weights = pick({std::vector{5, 25, 50}, {10, 50, 100}, {20, 60, 80}});
  const int pause = pick({2, 7});
  const std::array strategies{canaryYaml(kRouted, weights, pause),
                              canaryYaml(std::string(kRouted) + "dynamicStableScale: true, ", weights, pause),
                              canaryYaml("", weights, pause),
                              std::string("blueGreen: {activeService: NAME-main, autoPromotionSeconds: 300}"),
                              std::string()};
  const Count replicas = pick({3, 5, 8, 12, 20});
  const double load = 58 * static_cast<double>(replicas);
  const double factor = 1.8 + (static_cast<double>(random() % 15) / 10);
  const auto from = 120 + (random() % 480);
  const auto [after, seconds] =
      std::array{std::pair(load, 1U), std::pair(load * factor, 1U), std::pair(load * factor, 420U),
                 std::pair(load / factor, 1U)}[seed % 4];
  Scene scene{
      .strategy = strategies[seed % strategies.size()],
      .replicas = replicas,
      .load = fmt::format(
          "[{{at: 0s, requests: {0}}}, {{at: {1}s, requests: {0}}}, {{at: {2}s, requests: {3}, ramp: true}}]",
          load, from, from + seconds, after),
      .pods = fmt::format("cpuPerRequest: 1m, startUp: {}s, ", pick({10, 30, 60})),
      .more = fmt::format("seed: {}, overloadAt: 75, routerDelay: {}s", seed, pick({0, 10, 30})),
      .duration = "45m"};
  scene.pods += fmt::format("skew: {}, ", pick({0.05, 0.15, 0.25}));
  scene.pods += fmt::format("noise: {}", pick({0.05, 0.1, 0.2}));
  return scene;
}

struct Totals {
  double podHours = 0;
  double overloadedMinutes = 0;
  Count reversals = 0;
  Count oscillating = 0;  // releases in which the count turned round more than once

  void add(const sim::Summary& summary) {
    podHours += summary.podHours;
    overloadedMinutes += std::chrono::duration<double, std::ratio<60>>(summary.overloaded).count();
    reversals += summary.directionChanges;
    oscillating += summary.directionChanges > 1 ? 1 : 0;
  }
};

// KEDA's HPA is the stock calculation on the total.
TEST(RandomReleases, OnALaggingQueryAreSteadyAndOverloadNoMoreThanUnderKeda) {
  const unsigned count = releasesToPlay(100);
  for (const int minutes : {1, 5}) {
    const auto play = [&](const std::string& per, sim::Outcome (*player)(const Scene&),
                          const std::string& label) {
      Totals totals;
      for (unsigned seed = kFirstQuerySeed; seed < kFirstQuerySeed + count; ++seed) {
        Scene scene = drawQueriedRelease(seed);
        scene.policy = fmt::format("minReplicas: 2, maxReplicas: 160, metrics: [{}]",
                                   queryYaml(fmt::format("rate(requests[{}m])", minutes), per, "60"));
        totals.add(player(scene).summary);
      }
      std::cout << fmt::format("| {} min | {} | {:.0f} | {:.0f} | {} | {} |\n", minutes, label,
                               totals.podHours, totals.overloadedMinutes, totals.reversals,
                               totals.oscillating);
      return totals;
    };
    const Totals keda = play("Workload", playStock, "KEDA's HPA");
    for (const std::string per : {"Workload", "Revision", "Pod"}) {
      const Totals ours = play(per, playOurs, "per " + per);
      EXPECT_LE(ours.oscillating, std::max(count / 50, 1U)) << per;
      // A few releases say little.
      if (count < 100) continue;
      EXPECT_LE(ours.overloadedMinutes, keda.overloadedMinutes) << per;
      EXPECT_LE(ours.podHours, 1.05 * keda.podHours) << per;
    }
  }
}

}  // namespace
}  // namespace rollscale::testing
