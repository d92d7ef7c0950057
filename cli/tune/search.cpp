#include "cli/tune/search.h"

#include <atomic>
#include <set>

#include "cli/convert/conversion.h"
#include "cli/parallel.h"
#include "cli/tune/settings.h"
#include "reconciler/autoscaler/reasons.h"
#include "reconciler/names.h"
#include "simulator/scenario/chance.h"
#include "simulator/scenario/run.h"

// A coarse grid, and then rounds of small changes to the policies that no other beats on both counts.
namespace rollscale::cli {
namespace {

using autoscaling::real;

constexpr std::size_t kRounds = 18;
constexpr std::size_t kTriesInRound = 8;
constexpr std::size_t kPointsOnCurve = 10;
constexpr Duration kShortestLoad = std::chrono::hours(3);
// Of the whole time.
constexpr double kSearchTime = 0.8;

struct Tried {
  std::optional<Settings> settings;  // absent for the present policy
  sim::Cost cost;
};

// Cheapest first.
std::vector<Tried> frontierOf(std::vector<Tried> all) {
  std::ranges::sort(all, {}, [](const Tried& each) {
    return std::tuple(each.cost.podHours, each.cost.overloaded, each.settings);
  });
  std::vector<Tried> frontier;
  for (const Tried& each : all) {
    if (frontier.empty() || each.cost.overloaded < frontier.back().cost.overloaded) frontier.push_back(each);
  }
  return frontier;
}

// The last third, in whole days where there are enough.
Duration splitOf(const sim::Scenario& scenario) {
  const Duration third = (scenario.duration - scenario.measureFrom) / 3;
  const Duration later =
      third >= std::chrono::hours(18) ? Duration(std::chrono::round<std::chrono::days>(third)) : third;
  return std::chrono::round<std::chrono::minutes>(scenario.duration - later);
}

// The time that is not measured is left out too, as far as nothing in it still matters.
sim::Scenario laterPartOf(sim::Scenario scenario, Duration from, const AutoscalerRecord& autoscaler) {
  Duration begin = sim::runUpTo(from, autoscaler);
  for (const sim::Event& event : scenario.events) begin = std::min(begin, event.at);
  scenario.start += begin;
  scenario.duration -= begin;
  scenario.measureFrom = from - begin;
  for (sim::LoadPoint& point : scenario.load) point.at -= begin;
  for (sim::Event& event : scenario.events) event.at -= begin;
  return scenario;
}

// The policy as it can be applied. That is an HPA only if it was one, and is played as one.
boost::json::value manifestOf(const sim::Scenario& scenario, const sim::Contender& contender) {
  const sim::FileObject& source = scenario.objects.at(contender.source);
  const std::string calculation = k8s::Field(contender.autoscaler)["spec"]["calculation"].text();
  const bool isHpa = source.kind != "Autoscaler" && calculation == "Kubernetes";
  boost::json::object spec = source.value.at("spec").as_object();
  if (!isHpa && (calculation == "Kubernetes" || spec.contains("calculation")))
    spec["calculation"] = calculation;
  boost::json::object metadata = portableMetadata(k8s::Field(source.value));
  if (!source.namesItsNamespace) metadata.erase("namespace");
  return {{"apiVersion", (isHpa ? names::hpas() : names::autoscalers()).apiVersion},
          {"kind", isHpa ? "HorizontalPodAutoscaler" : "Autoscaler"},
          {"metadata", std::move(metadata)},
          {"spec", std::move(spec)}};
}

class Search {
 public:
  Search(const sim::Scenario& scenario, const sim::Contender& present, std::optional<double> budget,
         const std::function<void(double)>& onProgress)
      : scenario_(scenario),
        present_(present),
        policy_(decodeAutoscaler(k8s::Field(present.autoscaler)).policy),
        tuned_(metricToTune(policy_)),
        sketch_(scenario, present),
        // Without overloadAt, a higher target would move the measure of overload along with it.
        headroom_(scenario.overloadAt ? sketch_.headroom(tuned_) : 1),
        onProgress_(onProgress),
        tuning_{.from = scenario.measureFrom,
                .split = splitOf(scenario),
                .until = scenario.duration,
                .budget = budget} {}

  Tuning run() && {
    checkMetrics();
    tried_ = {{.cost = sketch_.costOf(present_.autoscaler, tuning_.from, tuning_.split)}};
    tryAll(grid(), 0);
    for (std::size_t round = 0; round < kRounds; ++round) tryAll(variations(round), round + 1);
    const std::vector<Tried> frontier = frontierOf(tried_);
    const std::size_t chosen = choose(frontier);
    tuning_.tried = seen_.size() + 1;
    tuning_.meetsBudget = frontier[chosen].cost.overloaded <= allowedOverload();
    tuning_.present = candidateFor(tried_[0]);
    std::size_t recommended = 0;
    for (const std::size_t index : spreadOver(frontier, chosen)) {
      if (index == chosen) recommended = tuning_.curve.size();
      tuning_.curve.push_back(candidateFor(frontier[index]));
    }
    playLaterDays(tuning_.curve[recommended].autoscaler);
    tuning_.recommended = tuning_.curve[recommended];
    return std::move(tuning_);
  }

 private:
  [[nodiscard]] boost::json::value edited(const boost::json::value& object,
                                          const std::optional<Settings>& settings) const {
    return settings ? withSettings(object, policy_, headroom_, *settings) : object;
  }

  // The model takes any other metric for requests a second, which a latency or a queue is not.
  void checkMetrics() {
    constexpr double kMostPlausibleHeadroom = 20;
    for (std::size_t index = 0; index < policy_.metrics.size(); ++index) {
      const autoscaling::Metric& metric = policy_.metrics[index];
      if (metric.measuresCpu() || metric.isMemory()) continue;
      if (sketch_.headroom(index) > kMostPlausibleHeadroom) {
        throw k8s::InputError(
            fmt::format("{} does not seem to count requests a second, since a pod could take {:.0f} times "
                        "its target; leave it out, or check pods.cpuPerRequest",
                        describeMetric(metric), sketch_.headroom(index)));
      }
      tuning_.assumptions.push_back(describeMetric(metric) +
                                    " is taken to count the scenario's requests a second");
    }
  }

  [[nodiscard]] Candidate candidateFor(const Tried& tried) const {
    return {.autoscaler = edited(present_.autoscaler, tried.settings),
            .manifest = edited(manifestOf(scenario_, present_), tried.settings),
            .earlier = tried.cost};
  }

  [[nodiscard]] Duration allowedOverload() const {
    return tuning_.budget ? std::chrono::floor<Duration>(*tuning_.budget * (tuning_.split - tuning_.from))
                          : tried_[0].cost.overloaded;
  }

  // A minimum is there for the sake of availability too, so it is never lowered.
  [[nodiscard]] Settings withinLimits(Settings settings) const {
    const auto confine = [](int& position, const auto& list) {
      position = std::clamp(position, 0, static_cast<int>(list.size()) - 1);
    };
    confine(settings.upWindow, kUpWindowSeconds);
    confine(settings.upPace, kUpPaces);
    confine(settings.downWindow, kDownWindowSeconds);
    confine(settings.downPace, kDownPaces);
    settings.targetPercent = std::clamp(settings.targetPercent, 5, 100);
    settings.minReplicas = std::clamp(settings.minReplicas, policy_.minReplicas, policy_.maxReplicas);
    return settings;
  }

  bool addIfNew(const Settings& settings, std::vector<Tried>& batch) {
    const bool isNew = seen_.insert(withinLimits(settings)).second;
    if (isNew) batch.push_back({.settings = withinLimits(settings)});
    return isNew;
  }

  std::vector<Tried> grid() {
    std::vector<Tried> batch;
    for (const int target : {92, 80, 60}) {
      for (const auto& [window, pace] : {std::pair(1, 1), {4, 1}, {1, 3}, {6, 3}, {7, 1}})
        addIfNew({.targetPercent = target, .downWindow = window, .downPace = pace, .minReplicas = 0}, batch);
    }
    for (const double share : {0.5, 0.8, 0.95, 0.995}) {
      const Count minimum = sketch_.podsEnoughFor(share, tuning_.split);
      for (const int target : {95, 80}) addIfNew({.targetPercent = target, .minReplicas = minimum}, batch);
    }
    return batch;
  }

  // A move of one setting, mostly with one of the target that makes up for it.
  static Settings varied(Settings settings, const sim::Chance& chance, double reach) {
    const auto either = [&](std::string_view subject) { return chance.of(subject).uniform() < 0.5 ? -1 : 1; };
    const auto stepOf = [&](double value, std::string_view subject) {
      return 1 + static_cast<int>(std::min(value * reach * chance.of(subject).uniform(), 1e6));
    };
    const int safer = either("direction");
    const double which = chance.of("setting").uniform();
    if (which < 0.25) {
      settings.downWindow += safer;
    } else if (which < 0.4) {
      settings.downPace += safer * (chance.of("far").uniform() < 0.5 ? 1 : 2);
    } else if (which < 0.6) {
      settings.minReplicas += Count{safer} * stepOf(3 * real(settings.minReplicas + 1), "minimum");
    } else if (which < 0.68) {
      settings.upPace -= safer;
    } else if (which < 0.74) {
      settings.upWindow -= safer;
    }
    if (which >= 0.74 || either("balance") > 0)
      settings.targetPercent += safer * stepOf(settings.targetPercent, "target");
    return settings;
  }

  // Most begin near the policy that would be chosen now, and the rest fill in the curve.
  std::vector<Tried> variations(std::size_t round) {
    const std::vector<Tried> frontier = frontierOf(tried_);
    const double chosen = static_cast<double>(choose(frontier));
    const double last = real(std::ssize(frontier) - 1);
    const double reach = 0.15 - (0.1 * static_cast<double>(round) / kRounds);
    std::vector<Tried> batch;
    for (std::size_t attempt = 0; batch.size() < kTriesInRound && attempt < 100 * kTriesInRound; ++attempt) {
      const sim::Chance chance = sim::Chance(round).of(attempt);
      const double place = chance.of("place").uniform();
      const double position = chance.of("near").uniform() < 0.75 ? chosen + (4 * place) - 2 : place * last;
      const Tried& parent = frontier[static_cast<std::size_t>(std::lround(std::clamp(position, 0.0, last)))];
      addIfNew(varied(parent.settings.value_or(Settings{.targetPercent = static_cast<int>(100 / headroom_),
                                                        .minReplicas = policy_.minReplicas}),
                      chance, reach),
               batch);
    }
    return batch;
  }

  void tryAll(std::vector<Tried> batch, std::size_t round) {
    // One that is overloaded far more than anyone asked for is of no interest.
    const Duration giveUpAt =
        (2 * std::max(allowedOverload(), tried_[0].cost.overloaded)) + ((tuning_.split - tuning_.from) / 100);
    std::atomic<std::size_t> done = 0;
    forEachInParallel(
        batch.size(),
        [&](std::size_t index) {
          batch[index].cost = sketch_.costOf(edited(present_.autoscaler, batch[index].settings), tuning_.from,
                                             tuning_.split, giveUpAt);
          ++done;
        },
        [&] {
          onProgress_(
              kSearchTime *
              (static_cast<double>(round) + (static_cast<double>(done) / static_cast<double>(batch.size()))) /
              (kRounds + 1));
        });
    std::ranges::copy_if(batch, std::back_inserter(tried_),
                         [&](const Tried& each) { return each.cost.overloaded <= giveUpAt; });
  }

  [[nodiscard]] std::size_t choose(const std::vector<Tried>& frontier) const {
    const auto cheapest = std::ranges::find_if(
        frontier, [&](const Tried& each) { return each.cost.overloaded <= allowedOverload(); });
    if (cheapest == frontier.end()) return frontier.size() - 1;
    if (tuning_.budget) return static_cast<std::size_t>(cheapest - frontier.begin());
    const sim::Cost& present = tried_[0].cost;
    // A gain in cost is the smaller of the two, and the sooner lost on other days, so it counts twice.
    const auto evenGain = [&](const Tried& each) {
      return autoscaling::square(std::max(present.podHours - each.cost.podHours, 0.0)) *
             minutesIn(present.overloaded - each.cost.overloaded);
    };
    return static_cast<std::size_t>(std::ranges::max_element(cheapest, frontier.end(), {}, evenGain) -
                                    frontier.begin());
  }

  static std::set<std::size_t> spreadOver(const std::vector<Tried>& frontier, std::size_t chosen) {
    std::set<std::size_t> indexes{chosen};
    for (std::size_t point = 0; point < kPointsOnCurve; ++point)
      indexes.insert(point * (frontier.size() - 1) / (kPointsOnCurve - 1));
    return indexes;
  }

  void playLaterDays(const boost::json::value& recommended) {
    const sim::Scenario later =
        laterPartOf(scenario_, tuning_.split, decodeAutoscaler(k8s::Field(recommended)));
    std::atomic<double> done = 0;
    const auto simulated = [&](const boost::json::value& autoscaler, const sim::Hooks& hooks) {
      const sim::Summary summary = play(later, {.autoscaler = autoscaler}, hooks).summary;
      return sim::Cost{.podHours = summary.podHours, .overloaded = summary.overloaded};
    };
    std::vector<std::function<void()>> jobs{
        [&] {
          tuning_.recommendedSimulated =
              simulated(recommended, {.onProgress = [&](double fraction) { done = fraction; }});
        },
        [&] { tuning_.presentSimulated = simulated(present_.autoscaler, {}); }};
    const auto sketchLater = [&](Candidate& candidate) {
      jobs.emplace_back(
          [&] { candidate.later = sketch_.costOf(candidate.autoscaler, tuning_.split, tuning_.until); });
    };
    sketchLater(tuning_.present);
    std::ranges::for_each(tuning_.curve, sketchLater);
    forEachInParallel(
        jobs.size(), [&](std::size_t index) { jobs[index](); },
        [&] { onProgress_(std::lerp(kSearchTime, 1.0, done.load())); });
  }

  const sim::Scenario& scenario_;
  const sim::Contender& present_;
  autoscaling::Policy policy_;
  std::size_t tuned_;
  sim::Sketch sketch_;
  double headroom_;
  const std::function<void(double)>& onProgress_;
  Tuning tuning_;
  std::vector<Tried> tried_;  // the present policy is the first
  std::set<Settings> seen_;
};

}  // namespace

Tuning tunePolicy(const sim::Scenario& scenario, const sim::Contender& present, std::optional<double> budget,
                  const std::function<void(double)>& onProgress) try {
  if (scenario.duration - scenario.measureFrom < kShortestLoad)
    throw k8s::InputError("that takes at least 3h of load, and several days are better");
  return Search(scenario, present, budget, onProgress).run();
} catch (const k8s::InputError& error) {
  throw k8s::InputError(fmt::format("cannot tune {}: {}", present.label, error.what()));
}

}  // namespace rollscale::cli
