#include <random>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "k8sclient/files.h"
#include "tests/support/manifests.h"
#include "tests/support/scenes.h"

// Random releases under the stock HPA and under RolloutAware. docs/rollout-aware.md quotes the table it
// prints.
namespace rollscale::testing {
namespace {

struct RandomRelease {
  Scene scene;
  std::string family;
  double podsPerRequest = 0;  // what the costlier healthy revision needs at target
  Count fewest = 1;
};

RandomRelease drawRelease(unsigned seed) {
  std::mt19937 random(seed);
  const auto between = [&](int least, int most) {
    return least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1));
  };
  const std::string routed = kRouted;
  const std::vector<std::pair<std::string, std::string>> kinds{{"", ""},
                                                               {routed, ""},
                                                               {routed, ""},
                                                               {routed + "dynamicStableScale: true, ", ""},
                                                               {routed, "{setCanaryScale: {weight: 100}}, "},
                                                               {routed, "{setCanaryScale: {replicas: 2}}, "}};
  const auto kind = static_cast<std::size_t>(between(0, 6));
  const std::vector weights =
      kind == 5 ? std::vector{between(0, 5)} : std::vector{between(5, 25), between(30, 60), between(65, 95)};
  const int minutes = between(3, 7);
  const int replicas = between(4, 25);
  const int idle = between(2, 20);
  const double load = replicas * (50 - idle) * (between(92, 100) / 100.0);

  RandomRelease release{
      .scene = {.strategy =
                    kind < kinds.size()
                        ? canaryYaml(kinds[kind].first, weights, minutes, kinds[kind].second)
                        : fmt::format("blueGreen: {{activeService: NAME-main, autoPromotionSeconds: {}}}",
                                      minutes * 180),
                .replicas = replicas,
                .load = fmt::format("{}", load),
                .pods = fmt::format("startUp: {}s, idleCpu: {}m, cpuPerRequest: 1m, memory: {}Mi",
                                    between(10, 60), idle, between(15, 44)),
                .more = fmt::format("routerDelay: {}s", between(0, 2) == 0 ? 30 : 0)},
      .podsPerRequest = 1.0 / (50 - idle),
      .fewest = std::max(2, replicas / 2)};
  const std::string memory = between(0, 1) == 0 ? ""
                                                : ", {type: Resource, resource: {name: memory, target: "
                                                  "{type: Utilization, averageUtilization: 50}}}";
  release.scene.policy = fmt::format(
      "minReplicas: {}, maxReplicas: {}, metrics: [{{type: Resource, resource: {{name: cpu, target: {{type: "
      "Utilization, averageUtilization: 50}}}}}}{}]",
      release.fewest, replicas * 6, memory);
  const auto changeLoad = [&](double factor, bool ramp) {
    const int at = between(3, 14);
    release.scene.load = fmt::format(
        "[{{at: 0s, requests: {0}}}, {{at: {1}m, requests: {0}}}, {{at: {2}s, requests: {3}, ramp: {4}}}]",
        load, at, (at * 60) + (ramp ? 600 : 1), load * factor, ramp);
  };
  const std::array families{"constant load",          "load jumps",
                            "load ramps up",          "load falls",
                            "heavier canary",         "lighter canary, aborted",
                            "load jumps, then abort", "broken canary"};
  const std::size_t family = seed % families.size();
  release.family = families.at(family);
  if (family == 1 || family == 6) changeLoad(between(15, 30) / 10.0, false);
  if (family == 2) changeLoad(between(15, 30) / 10.0, true);
  if (family == 3) changeLoad(between(3, 7) / 10.0, between(0, 1) == 1);
  if (family == 4 || family == 5) {
    const int percent = family == 4 ? between(120, 180) : between(40, 80);
    release.scene.canary = fmt::format("cpuPerRequest: {}u", percent * 10);
    release.podsPerRequest *= std::max(percent, 100) / 100.0;
  }
  if (family == 5 || family == 6)
    release.scene.events = fmt::format("{{at: {}s, do: abort}}", between(120, minutes * 170));
  if (family == 7) {
    release.scene.canary = memory.empty() || between(0, 1) == 0
                               ? fmt::format("idleCpu: {}m", between(60, 200))
                               : "leakPerMinute: 8Mi";
    release.scene.events = fmt::format("{{at: {}m, do: abort}}", 1 + (minutes * std::ssize(weights)));
  }
  return release;
}

struct Score {
  double podHours = 0;
  double excess = 0;  // pod-hours that a count of exactly the need would have saved
  double overloadedMinutes = 0;
};

Score scoreOf(const RandomRelease& release, const sim::Outcome& outcome) {
  Score score{.podHours = outcome.summary.podHours,
              .overloadedMinutes = std::chrono::duration<double>(outcome.summary.overloaded).count() / 60};
  for (const sim::Frame& frame : outcome.frames) {
    const double need =
        std::max(std::ceil(frame.load * release.podsPerRequest), static_cast<double>(release.fewest));
    for (const sim::GroupFrame& group : frame.groups)
      score.excess += static_cast<double>(group.pods) *
                      std::max(1 - (need / static_cast<double>(frame.replicas)), 0.0) * 5 / 3600;
  }
  return score;
}

using Pair = std::array<Score, 2>;  // stock, ours

Pair totalOf(const std::vector<Pair>& pairs) {
  Pair total;
  for (const Pair& pair : pairs) {
    for (const std::size_t side : {0U, 1U}) {
      total.at(side) = {
          .podHours = total.at(side).podHours + pair.at(side).podHours,
          .excess = total.at(side).excess + pair.at(side).excess,
          .overloadedMinutes = total.at(side).overloadedMinutes + pair.at(side).overloadedMinutes};
    }
  }
  return total;
}

void printRow(const std::string& name, const std::vector<Pair>& pairs) {
  std::vector<double> podRatios;
  std::vector<double> extraMinutes;
  for (const auto& [stock, ours] : pairs) {
    podRatios.push_back(ours.podHours / stock.podHours);
    extraMinutes.push_back(ours.overloadedMinutes - stock.overloadedMinutes);
  }
  const auto spread = [](std::vector<double> values) {
    std::ranges::sort(values);
    return fmt::format("{:.2f}, {:.2f}, {:.2f}, {:.2f}", values[values.size() / 20],
                       values[values.size() / 2], values[values.size() * 19 / 20], values.back());
  };
  const auto [stock, ours] = totalOf(pairs);
  std::cout << fmt::format("| {} | {} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {} | {} |\n",
                           name, pairs.size(), stock.podHours, ours.podHours, stock.excess, ours.excess,
                           stock.overloadedMinutes, ours.overloadedMinutes, spread(podRatios),
                           spread(extraMinutes));
}

TEST(RandomReleases, CostFewerPodsAndLessOverloadThanUnderTheStockHpa) {
  const std::string asked = k8s::environment("ROLLSCALE_RELEASES");
  const unsigned count = asked.empty() ? 240 : static_cast<unsigned>(std::stoul(asked));
  std::map<std::string, std::vector<Pair>> byFamily;
  std::vector<Pair> healthy;
  std::vector<Pair> all;
  for (unsigned seed = 1; seed <= count; ++seed) {
    const RandomRelease release = drawRelease(seed);
    const std::vector<sim::Outcome> outcomes = playBoth(release.scene);
    const Pair& pair = all.emplace_back(Pair{scoreOf(release, outcomes[0]), scoreOf(release, outcomes[1])});
    byFamily[release.family].push_back(pair);
    if (release.family != "broken canary") healthy.push_back(pair);
  }
  for (const auto& [family, pairs] : byFamily) {
    printRow(family, pairs);
    const auto [stock, ours] = totalOf(pairs);
    // A few releases say little about their family.
    if (pairs.size() < 30) continue;
    // Materially worse is a tenth more, and over a quarter of a minute for each release.
    EXPECT_LE(ours.overloadedMinutes,
              (stock.overloadedMinutes * 1.1) + (static_cast<double>(pairs.size()) / 4))
        << family;
  }
  for (const auto& [name, pairs] : {std::pair("all but broken canaries", healthy), {"all", all}}) {
    printRow(name, pairs);
    EXPECT_LT(totalOf(pairs)[1].podHours, totalOf(pairs)[0].podHours);
    EXPECT_LT(totalOf(pairs)[1].overloadedMinutes, totalOf(pairs)[0].overloadedMinutes);
  }
}

}  // namespace
}  // namespace rollscale::testing
