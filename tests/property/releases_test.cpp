#include "tests/support/releases.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

// Random releases under the stock HPA and under RolloutAware. docs/rollout-aware.md quotes the tables.
namespace rollscale::testing {
namespace {

// The rule was tuned on seeds below 10,000.
constexpr unsigned kFirstSeed = 500'000;

struct Comparison {
  Count releases = 0;
  Score stock;
  Score ours;
  Count clearlyWorse = 0;

  void add(const Comparison& other) {
    *this = {.releases = releases + other.releases,
             .stock = stock + other.stock,
             .ours = ours + other.ours,
             .clearlyWorse = clearlyWorse + other.clearlyWorse};
  }
};

Comparison compare(const RandomRelease& release) {
  const std::vector<sim::Outcome> outcomes = playBoth(release.scene);
  const Score stock = scoreOf(release, outcomes[0]);
  const Score ours = scoreOf(release, outcomes[1]);
  // A release can leave the HPA with spare pods by mistake, which then happen to absorb a spike.
  const auto overloadWithoutRelease = [&] {
    Scene calm = release.scene;
    calm.deployAt.clear();
    return scoreOf(release, playStock(calm)).overloadedMinutes;
  };
  const bool costlier =
      ours.podHours > 1.25 * stock.podHours && ours.overloadedMinutes > stock.overloadedMinutes - 1;
  const bool slower = ours.overloadedMinutes > stock.overloadedMinutes + 2 &&
                      ours.overloadedMinutes > overloadWithoutRelease() + 2;
  return {.releases = 1, .stock = stock, .ours = ours, .clearlyWorse = costlier || slower ? 1 : 0};
}

void printRow(const std::string& name, const Comparison& row) {
  std::cout << fmt::format("| {} | {} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {:.0f} / {:.0f} | {} |\n", name,
                           row.releases, row.stock.podHours, row.ours.podHours, row.stock.excess,
                           row.ours.excess, row.stock.overloadedMinutes, row.ours.overloadedMinutes,
                           row.clearlyWorse);
}

// The healthy ones together.
Comparison playReleases(Pods pods) {
  const unsigned count = releasesToPlay(240);
  std::map<std::string, Comparison> byFamily;
  Comparison healthy;
  for (unsigned seed = kFirstSeed; healthy.releases < count; ++seed) {
    const RandomRelease release = drawRelease(seed, pods);
    const Comparison one = compare(release);
    byFamily[release.family].add(one);
    if (release.healthy) healthy.add(one);
  }
  for (const auto& [family, row] : byFamily) printRow(family, row);
  printRow("all but broken canaries", healthy);
  return healthy;
}

// A few releases say little, so the ratios are checked only over many.
TEST(RandomReleases, OfUntidyPodsWasteLessAndOverloadLessThanUnderTheStockHpa) {
  const Comparison healthy = playReleases(Pods::Untidy);
  EXPECT_LE(healthy.clearlyWorse, std::max<Count>(healthy.releases / 100, healthy.releases < 200 ? 1 : 4));
  if (healthy.releases < 200) return;
  EXPECT_LE(healthy.ours.excess, 0.5 * healthy.stock.excess);
  EXPECT_LE(healthy.ours.overloadedMinutes,
            (healthy.releases < 1000 ? 0.85 : 0.7) * healthy.stock.overloadedMinutes);
}

TEST(RandomReleases, OfTidyPodsAreNeverClearlyWorse) {
  const Comparison healthy = playReleases(Pods::Tidy);
  EXPECT_LE(healthy.ours.excess, 0.5 * healthy.stock.excess);
  EXPECT_EQ(healthy.clearlyWorse, 0);
}

}  // namespace
}  // namespace rollscale::testing
