#include "tests/support/releases.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "k8sclient/manifests/files.h"

namespace rollscale::testing {
namespace {

constexpr int kTarget = 50;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}
  int between(int least, int most) {
    return least + static_cast<int>(random_() % static_cast<unsigned>(most - least + 1));
  }
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::mt19937 random_;
};

// Returns how many minutes the release takes. A Deployment has no strategy.
int drawStrategy(Dice& dice, Scene& scene) {
  const std::string routed = kRouted;
  const int minutes = dice.between(2, 6);
  const std::vector weights{dice.between(1, 25), dice.between(30, 60), dice.between(65, 100)};
  switch (dice.between(0, 8)) {
    case 0:
    case 1: scene.strategy = canaryYaml("", weights, minutes); break;
    case 2:
    case 3: scene.strategy = canaryYaml(routed, weights, minutes); break;
    case 4: scene.strategy = canaryYaml(routed + "dynamicStableScale: true, ", weights, minutes); break;
    case 5: scene.strategy = canaryYaml(routed, weights, minutes, "{setCanaryScale: {weight: 100}}, "); break;
    case 6:
      scene.strategy =
          canaryYaml(routed, {dice.between(0, 2)}, 3 * minutes, "{setCanaryScale: {replicas: 2}}, ");
      break;
    case 7:
      scene.strategy =
          fmt::format("blueGreen: {{activeService: NAME-main, autoPromotionSeconds: {}}}", minutes * 180);
      break;
    default: break;
  }
  return 3 * minutes;
}

std::string drawUntidiness(Dice& dice) {
  const double noise = dice.oneOf({0.05, 0.1, 0.2});
  const double skew = dice.oneOf({0.05, 0.15, 0.25});
  const int warmUpCpu = dice.between(0, 1) * dice.between(50, 200);
  return fmt::format(", noise: {}, skew: {}, warmUpCpu: {}m, warmUp: {}s", noise, skew, warmUpCpu,
                     dice.between(30, 150));
}

std::string changingLoad(Dice& dice, double load, double factor, bool ramp) {
  const int at = dice.between(240, 900);
  return fmt::format(
      "[{{at: 0s, requests: {0}}}, {{at: {1}s, requests: {0}}}, {{at: {2}s, requests: {3}, ramp: {4}}}]",
      load, at, at + (ramp ? 600 : 1), load * factor, ramp);
}

}  // namespace

unsigned releasesToPlay(unsigned usually) {
  const std::string asked = k8s::environment("ROLLSCALE_RELEASES");
  return asked.empty() ? usually : static_cast<unsigned>(std::stoul(asked));
}

RandomRelease drawRelease(unsigned seed, Pods pods) {
  constexpr std::array kFamilies{
      "constant load",  "load jumps",     "load ramps up",          "load falls",
      "heavier canary", "lighter canary", "load jumps, then abort", "broken canary"};
  Dice dice(seed);
  const std::size_t family = seed % kFamilies.size();
  RandomRelease release{.family = kFamilies.at(family), .healthy = family != 7};
  Scene& scene = release.scene;
  int minutes = 0;
  // Only a canary can be taken back before it has all the traffic.
  do {
    scene.strategy.clear();
    minutes = drawStrategy(dice, scene);
  } while (family >= 5 && scene.strategy.empty());
  scene.deployAt = "3m";
  scene.replicas = dice.between(0, 1) == 0 ? dice.between(2, 8) : dice.between(4, 25);
  const int idle = dice.between(2, 20);
  const double load = static_cast<double>(scene.replicas) * (kTarget - idle) * dice.between(92, 100) / 100;
  scene.load = fmt::format("{}", load);
  const int startUp = dice.between(10, 60);
  scene.pods = fmt::format("startUp: {}s, idleCpu: {}m, cpuPerRequest: 1m, memory: {}Mi", startUp, idle,
                           dice.between(15, 44));
  const std::string untidiness = drawUntidiness(dice);
  if (pods == Pods::Untidy) scene.pods += untidiness;
  const int routerDelay = dice.oneOf({0, 0, 30});
  const int scrapeInterval = dice.oneOf({15, 15, 30, 60});
  scene.more = fmt::format("seed: {}, routerDelay: {}s, scrapeInterval: {}s, overloadAt: {}, measureFrom: 3m",
                           seed, routerDelay, pods == Pods::Untidy ? scrapeInterval : 15, kTarget * 1.25);
  release.podsPerRequest = 1.0 / (kTarget - idle);
  release.fewest = std::max<Count>(2, scene.replicas / 2);
  const bool onMemory = dice.between(0, 1) == 1;
  const auto utilization = [](std::string_view resource) {
    return fmt::format(
        "{{type: Resource, resource: {{name: {}, target: {{type: Utilization, averageUtilization: {}}}}}}}",
        resource, kTarget);
  };
  scene.policy = fmt::format("minReplicas: {}, maxReplicas: {}, metrics: [{}, {}]", release.fewest,
                             scene.replicas * 6, utilization("cpu"), onMemory ? utilization("memory") : "");

  const double rise = dice.between(15, 30) / 10.0;
  const double fall = dice.between(3, 7) / 10.0;
  if (family == 1 || family == 2 || family == 6) scene.load = changingLoad(dice, load, rise, family == 2);
  if (family == 3) scene.load = changingLoad(dice, load, fall, dice.between(0, 1) == 1);
  if (family == 4 || family == 5) {
    release.canaryCost = (family == 4 ? dice.between(120, 180) : dice.between(40, 80)) / 100.0;
    scene.canary = fmt::format("cpuPerRequest: {:.0f}u", release.canaryCost * 1000);
  }
  if (family == 5 || family == 6)
    scene.events = fmt::format("{{at: {}s, do: abort}}", 180 + dice.between(60, minutes * 55));
  if (family == 7) {
    scene.canary = !onMemory || dice.between(0, 1) == 0 ? fmt::format("idleCpu: {}m", dice.between(60, 200))
                                                        : "leakPerMinute: 8Mi";
    scene.events = fmt::format("{{at: {}m, do: abort}}", 3 + minutes);
  }
  return release;
}

Score Score::operator+(const Score& other) const {
  return {.podHours = podHours + other.podHours,
          .excess = excess + other.excess,
          .overloadedMinutes = overloadedMinutes + other.overloadedMinutes};
}

Score scoreOf(const RandomRelease& release, const sim::Outcome& outcome) {
  constexpr std::size_t kFramesInWindow = 60;
  constexpr double kHoursInFrame = 5.0 / 3600;
  Score score{.podHours = outcome.summary.podHours,
              .overloadedMinutes = std::chrono::duration<double>(outcome.summary.overloaded).count() / 60};
  const std::string& first = outcome.frames[0].groups[0].name;
  std::vector<double> needs;
  for (const sim::Frame& frame : outcome.frames) {
    double pods = 0;
    double cost = 1;
    for (const sim::GroupFrame& group : frame.groups) {
      pods += static_cast<double>(group.pods);
      if (group.name != first && group.trafficShare > 0) cost = std::max(cost, release.canaryCost);
    }
    needs.push_back(
        std::max(std::ceil(frame.load * release.podsPerRequest * cost), static_cast<double>(release.fewest)));
    const double need = *std::max_element(
        needs.end() - static_cast<std::ptrdiff_t>(std::min(needs.size(), kFramesInWindow)), needs.end());
    if (frame.at >= std::chrono::minutes(3))
      score.excess += pods * std::max(1 - (need / static_cast<double>(frame.replicas)), 0.0) * kHoursInFrame;
  }
  return score;
}

}  // namespace rollscale::testing
