#include "tests/benchmark/traces.h"

#include <map>
#include <set>

#include <boost/json/serialize.hpp>
#include <fmt/ranges.h>

#include "cli/parallel.h"
#include "cli/tune/settings.h"
#include "simulator/scenario/run.h"
#include "simulator/scenario/scenario_format.h"
#include "simulator/scenario/sketch.h"
#include "tests/support/manifests.h"
#include "tests/support/process.h"

namespace rollscale::benchmark {
namespace {

// Added to both sides, so that a few seconds against none is no large ratio.
constexpr double kLeastMinutes = 5;

// A load of 1,000 fills about 20 pods.
sim::Scenario scenarioFor(const std::string& trace, const std::string& startUp, int target) {
  const k8s::Key key{.ns = "shop", .name = "web"};
  const std::string policy = "maxReplicas: 1000, " + testing::utilizationYaml("cpu", target);
  return sim::readScenario(
      {"traces", fmt::format("{{apiVersion: rollscale.dev/v1alpha1, kind: Scenario, overloadAt: 100, "
                             "measureFrom: 7d, load: {{csv: '{}'}}, "
                             "pods: {{startUp: {}, idleCpu: 2m, cpuPerRequest: 2m, noise: 0.1, skew: 0.1}}, "
                             "manifests: [{}, {}, {}]}}",
                             trace, startUp, boost::json::serialize(testing::deploymentObject(key, 10)),
                             boost::json::serialize(testing::autoscalerObject("Autoscaler", key, "Deployment",
                                                                              "forecast: Act, " + policy)),
                             boost::json::serialize(testing::autoscalerObject("HorizontalPodAutoscaler", key,
                                                                              "Deployment", policy)))},
      "");
}

// The HPA is tuned with hindsight, on the very days that are measured.
class BestHpa {
 public:
  BestHpa(const sim::Scenario& scenario, double podHours)
      : scenario_(scenario),
        stock_(scenario.contenders[1]),
        policy_(decodeAutoscaler(k8s::Field(stock_.autoscaler)).policy),
        sketch_(scenario, stock_),
        podHours_(podHours) {
    for (const int window : {0, 3, 5, 6, 7}) {
      for (const int pace : {1, 3}) consider({.downWindow = window, .downPace = pace});
    }
    const double meanPods = podHours * 60 / minutesIn(scenario.duration - scenario.measureFrom);
    for (cli::Settings shape : {best_, cli::Settings{.downWindow = 1}}) {
      for (const double share : {0.5, 0.7, 0.85, 0.95}) {
        shape.minReplicas = std::max<Count>(std::llround(share * meanPods), 1);
        consider(shape);
      }
    }
    for (const int pace : {0, 2}) {
      cli::Settings shape = best_;
      shape.upPace = pace;
      consider(shape);
    }
  }

  // Both neighbours are played in full.
  [[nodiscard]] double minutesOverloaded() const {
    const auto played = [&](int target) {
      const sim::Summary summary = play(scenario_, {.autoscaler = policyWith(best_, target)}).summary;
      return sim::Cost{.podHours = summary.podHours, .overloaded = summary.overloaded};
    };
    return between(played(best_.targetPercent), played(best_.targetPercent + 1));
  }
  [[nodiscard]] cli::Lines settings() const {
    return cli::describeSettings(policyWith(best_, best_.targetPercent));
  }

 private:
  [[nodiscard]] boost::json::value policyWith(cli::Settings shape, int target) const {
    shape.targetPercent = target;
    return withSettings(stock_.autoscaler, policy_, 100 / autoscaling::real(policy_.metrics[0].target),
                        shape);
  }

  // Overload falls about exponentially with cost. Where the two do not enclose the cost, the nearer stands.
  [[nodiscard]] double between(const sim::Cost& dearer, const sim::Cost& cheaper) const {
    const double part = std::clamp(
        (podHours_ - cheaper.podHours) / std::max(dearer.podHours - cheaper.podHours, 1e-9), 0.0, 1.0);
    const auto logOf = [](const sim::Cost& cost) {
      return std::log(minutesIn(cost.overloaded) + kLeastMinutes);
    };
    return std::max(std::exp(std::lerp(logOf(cheaper), logOf(dearer), part)) - kLeastMinutes, 0.0);
  }

  // Finds the two neighbouring targets whose costs enclose the one to be matched.
  void consider(cli::Settings shape) {
    std::map<int, sim::Cost> costs;
    int dear = 1;
    int cheap = 101;
    for (int target = std::min(best_.targetPercent, 90); cheap - dear > 1;) {
      const sim::Cost& cost = costs[target] =
          sketch_.costOf(policyWith(shape, target), scenario_.measureFrom, scenario_.duration);
      (cost.podHours > podHours_ ? dear : cheap) = target;
      const int guess = costs.size() < 4 ? static_cast<int>(std::lround(target * cost.podHours / podHours_))
                                         : (dear + cheap) / 2;
      target = std::min(std::max(guess, dear + 1), cheap - 1);
    }
    if (!costs.contains(cheap) || !costs.contains(dear)) return;
    shape.targetPercent = dear;
    if (const double minutes = between(costs[dear], costs[cheap]); minutes < leastMinutes_) {
      leastMinutes_ = minutes;
      best_ = shape;
    }
  }

  const sim::Scenario& scenario_;
  const sim::Contender& stock_;
  autoscaling::Policy policy_;
  sim::Sketch sketch_;
  double podHours_;
  cli::Settings best_;
  double leastMinutes_ = HUGE_VAL;
};

}  // namespace

void compareOnTraces(const TraceSettings& settings) {
  std::vector<std::filesystem::path> traces;
  for (const auto& entry : std::filesystem::directory_iterator(settings.folder)) {
    if (entry.path().extension() == ".csv") traces.push_back(std::filesystem::absolute(entry.path()));
  }
  std::ranges::sort(traces);
  for (const std::string& startUp : settings.startUps) {
    std::vector<cli::Lines> rows(traces.size());
    cli::forEachInParallel(
        traces.size(),
        [&](std::size_t index) {
          const sim::Scenario scenario = scenarioFor(traces[index], startUp, settings.target);
          const sim::Summary ours = play(scenario, scenario.contenders[0]).summary;
          const BestHpa hpa(scenario, ours.podHours);
          const double theirs = hpa.minutesOverloaded();
          rows[index] = {
              traces[index].stem(),
              fmt::format("{:.0f}", ours.podHours),
              fmt::format("{:.1f}", minutesIn(ours.overloaded)),
              fmt::format("{:.1f}", theirs),
              fmt::format("{:.2f}", (minutesIn(ours.overloaded) + kLeastMinutes) / (theirs + kLeastMinutes)),
              fmt::format("{}", fmt::join(hpa.settings(), "; "))};
        },
        [] {});
    rows.insert(rows.begin(), {"Start-up " + startUp, "Pod-hours", "Minutes overloaded", "The HPA's", "Ratio",
                               "Its target, minimum, up and down"});
    cli::printLines(cli::alignColumns(rows, ""));
  }
}

}  // namespace rollscale::benchmark
