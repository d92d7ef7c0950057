#include <boost/json/serialize.hpp>

#include "cli/history/history_view.h"
#include "reconciler/autoscaler/memory_format.h"
#include "simulator/scenario/chance.h"
#include "tests/support/forecasts.h"
#include "tests/support/scenes.h"
#include "tests/unit/simulated_operator.h"

namespace rollscale::testing {
namespace {

using std::chrono::days;
using ::testing::HasSubstr;

constexpr Time kFirstDay{days(20000)};

// It triples for an hour at 08:00, 13:00 and 19:00.
double shiftsAt(Time at) {
  const auto hour = (at.time_since_epoch() % days(1)) / 1h;
  return hour == 8 || hour == 13 || hour == 19 ? 300 : 100;
}

struct Upset {
  std::string name;
  // What is seen instead of the usual demand on and after the ninth day, if anything is.
  std::function<std::optional<double>(Time)> demandAt;
};

std::ostream& operator<<(std::ostream& stream, const Upset& upset) {
  return stream << upset.name;
}

constexpr Time kUpsetDay = kFirstDay + days(8);

class ForecastUpsets : public ::testing::TestWithParam<Upset> {};

// Reaction alone meets each rise unprepared, for the two minutes of a start-up.
TEST_P(ForecastUpsets, DoNotSpoilTheFollowingDays) {
  forecast::Memory memory;
  const auto noisy = [](Time at) {
    return sim::Chance(1).of(static_cast<std::uint64_t>(forecast::minuteOf(at))).logNormal(0.03);
  };
  int rises = 0;
  int foreseen = 0;
  double provided = 0;
  double needed = 0;
  for (Time at = kFirstDay; at < kUpsetDay + days(5); at += 1min) {
    const std::optional<double> demand = at < kUpsetDay ? shiftsAt(at) : GetParam().demandAt(at);
    if (demand) observe(memory, *demand * noisy(at), 2min, at);
    if (at < kUpsetDay + days(2)) continue;
    const forecast::Outlook outlook = predict(memory, 2min, at);
    ASSERT_EQ(outlook.standing, forecast::Standing::Trusted);
    const double coming = GetParam().demandAt(at + 2min).value_or(0);
    if (coming > GetParam().demandAt(at + 1min)) {
      ++rises;
      foreseen += outlook.demand >= coming * 0.85 ? 1 : 0;
    }
    provided += outlook.demand.value_or(0);
    needed += demand.value_or(0);
  }
  EXPECT_EQ(rises, 9);
  EXPECT_EQ(foreseen, rises);
  EXPECT_LT(provided, 1.2 * needed);
}

bool isWithin(Time at, Duration from, Duration length) {
  return at >= kUpsetDay + from && at < kUpsetDay + from + length;
}

INSTANTIATE_TEST_SUITE_P(
    Forecasts, ForecastUpsets,
    ::testing::Values(Upset{"nothing", shiftsAt},
                      Upset{"an outage", [](Time at) { return isWithin(at, 7h, 8h) ? 0 : shiftsAt(at); }},
                      Upset{"a spike",
                            [](Time at) { return isWithin(at, 10h, 20min) ? 20000 : shiftsAt(at); }},
                      Upset{"summer time", [](Time at) { return shiftsAt(at + 1h); }},
                      Upset{"winter time", [](Time at) { return shiftsAt(at - 1h); }},
                      Upset{"a gap", [](Time at) {
                              return isWithin(at, 2h, 36h) ? std::nullopt : std::optional(shiftsAt(at));
                            }}));

TEST(Forecasts, LearnForTwoDaysAndStandDownWhereReactionIsAsGood) {
  forecast::Memory memory;
  for (Time at = kFirstDay; at < kFirstDay + days(5); at += 1min) {
    observe(memory, 100, 2min, at);
    if (at == kFirstDay + days(2)) {
      EXPECT_EQ(predict(memory, 2min, at).standing, forecast::Standing::Learning);
    }
  }
  EXPECT_EQ(predict(memory, 2min, kFirstDay + days(5)).standing, forecast::Standing::NoBetterThanReaction);
}

TEST(Forecasts, AreStoredWholeInLessThanHalfOfACheckpoint) {
  forecast::Track track{.subject = "cpu", .startUp = 2min};
  const Time end = kFirstDay + days(9) + 7h + 58min;
  for (Time at = kFirstDay; at <= end; at += 1min) observe(track.memory, shiftsAt(at), 2min, at);
  const std::string text = encodeTrack(track);
  EXPECT_LT(text.size(), kMaxMemoryBytes / 2);
  forecast::Track recalled = decodeTrack(text);
  EXPECT_EQ(recalled.memory.history, track.memory.history);
  EXPECT_EQ(recalled.startUp, 2min);
  for (forecast::Track* each : {&track, &recalled}) observe(each->memory, 100, 2min, end + 1min);
  EXPECT_NEAR(predict(recalled.memory, 2min, end + 1min).demand.value_or(0),
              predict(track.memory, 2min, end + 1min).demand.value_or(-1), 1e-6);
  EXPECT_THROW(decodeTrack(R"({"history": "AAAA"})"), k8s::InputError);
}

// The pods of web share 200m, and 600m at the hours of shiftsAt(). Each may use 55m within the tolerance.
class Forecasting : public SimulatedOperator {
 protected:
  // Twenty minutes before a rise, with eight days of history.
  void startBeforeRise(const std::string& spec) {
    clock.advance(7h + 30min);
    create(deploymentObject(key, 4));
    create(autoscalerObject("Autoscaler", key, "Deployment", spec + ", " + utilizationYaml("cpu", 50)));
    const boost::json::value stored = storedForecast(
        cluster.server.store.find("autoscalers", key)->value, [](Time at) { return 2 * shiftsAt(at); },
        clock.now() + 10min);
    name = at(stored, "/metadata/name");
    create(stored);
    cpuOf = [this](const sim::Stored&) {
      return std::lround(2 * shiftsAt(clock.now())) / std::ssize(cluster.server.store.all("pods"));
    };
    start();
  }
  void advanceTo(Duration timeOfDay) { clock.advance(kFirstDay + timeOfDay - clock.now()); }
  [[nodiscard]] bool isForForecast(const k8s::Request& request) const { return request.path.ends_with(name); }

  std::string name;
};

TEST_F(Forecasting, HasPodsReadyBeforeARiseAndSaysWhy) {
  startBeforeRise("maxReplicas: 30, forecast: Act");
  advanceTo(7h + 55min);
  EXPECT_LE(replicasOf("deployments"), 5);
  advanceTo(7h + 59min + 50s);
  EXPECT_THAT(replicasOf("deployments"), ::testing::AllOf(::testing::Ge(11), ::testing::Le(13)));
  EXPECT_EQ(read("autoscalers", "/status/forecast/state"), "Trusted");
  EXPECT_EQ(read("autoscalers", "/status/forecast/replicasNeeded"), "4");
  advanceTo(8h + 1min);
  const cli::Lines history = cli::describeHistory(
      readHistory(cluster.server.store.find("autoscalercheckpoints", key)->fields()), {.now = clock.now()});
  EXPECT_THAT(history[0], HasSubstr("FORECAST  NEEDED"));
  EXPECT_THAT(history,
              ::testing::Contains(HasSubstr("which asks for 4; the forecast for the next 2s asks for 1")));
  EXPECT_THAT(history, ::testing::Contains(HasSubstr("beats plain reaction, and may raise the count")));
}

TEST_F(Forecasting, ExplainShowsItAgainstTheDemandThatCame) {
  startBeforeRise("maxReplicas: 30, forecast: Act");
  advanceTo(7h + 59min + 50s);
  std::string dump;
  for (const auto& [plural, type] : {std::pair("autoscalers", ""), {"deployments", ""}, {"pods", "Pod"}}) {
    for (const auto& [each, object] : cluster.server.store.all(plural)) {
      boost::json::object value = object->value.as_object();
      if (*type != 0) value.insert({{"apiVersion", "v1"}, {"kind", type}});
      dump += boost::json::serialize(value) + "\n---\n";
    }
  }
  const Folder folder;
  const Result result =
      runRollscale({"explain", "-f", folder.write("dump.yaml", dump), "--now", k8s::formatTime(clock.now())});
  EXPECT_THAT(result.out, HasSubstr("is to be ready for " +
                                    read("autoscalers", "/status/forecast/replicasAhead") + " pods' demand"))
      << result.err;
  EXPECT_THAT(result.out, HasSubstr("and 4 were needed"));
  EXPECT_THAT(result.out, HasSubstr("Forecasting: the forecast beats plain reaction"));
}

TEST_F(Forecasting, OnlyReportsWhileObserving) {
  startBeforeRise("maxReplicas: 30, forecast: Observe");
  advanceTo(7h + 59min + 50s);
  EXPECT_EQ(replicasOf("deployments"), 4);
  EXPECT_GE(std::stoi(read("autoscalers", "/status/forecast/replicasAhead")), 11);
}

TEST_F(Forecasting, KeepsToTheMaximum) {
  startBeforeRise("maxReplicas: 7, forecast: Act");
  advanceTo(7h + 59min + 50s);
  EXPECT_EQ(replicasOf("deployments"), 7);
}

TEST_F(Forecasting, ARestartGivesBackNoPodsAndKeepsTheHistory) {
  startBeforeRise("maxReplicas: 30, forecast: Act, behavior: {scaleDown: {stabilizationWindowSeconds: 0}}");
  advanceTo(7h + 59min + 25s);
  const Count raised = replicasOf("deployments");
  ASSERT_GE(raised, 11);
  restart();
  advanceTo(7h + 59min + 59s);
  EXPECT_EQ(replicasOf("deployments"), raised);
  advanceTo(12h + 30min);
  restart();
  advanceTo(12h + 55min);
  EXPECT_LE(replicasOf("deployments"), 5);
  advanceTo(12h + 59min + 50s);
  EXPECT_GE(replicasOf("deployments"), 11);
  // Five hours, at one save in half an hour.
  EXPECT_THAT(
      countRequests("PATCH /apis/rollscale.dev/v1alpha1/namespaces/shop/autoscalercheckpoints/forecast-"),
      ::testing::AllOf(::testing::Ge(9), ::testing::Le(11)));
}

TEST_F(Forecasting, AHistoryThatCannotBeReadDelaysNothingAndIsNotWrittenOver) {
  link->intercept = [this](const k8s::Request& request) {
    return isForForecast(request) && request.method == k8s::Method::Get
               ? std::optional(k8s::Response{.status = 500})
               : std::nullopt;
  };
  startBeforeRise("minReplicas: 6, maxReplicas: 30, forecast: Act");
  EXPECT_EQ(replicasOf("deployments"), 6);
  const std::string stored = read("autoscalercheckpoints", "/memory", name);
  advanceTo(9h + 30min);
  EXPECT_EQ(read("autoscalercheckpoints", "/memory", name), stored);
  EXPECT_THAT(read("autoscalers", "/status/conditions"), HasSubstr("the forecast's history cannot be read"));
  link->intercept = {};
  advanceTo(9h + 40min);
  EXPECT_EQ(read("autoscalers", "/status/forecast/state"), "Trusted");
}

TEST_F(Forecasting, ADamagedHistoryIsLearnedAgain) {
  startBeforeRise("maxReplicas: 30, forecast: Act");
  restart([&] { cluster.patch("autoscalercheckpoints", {.ns = key.ns, .name = name}, {{"memory", "{}"}}); });
  advanceTo(7h + 59min + 50s);
  EXPECT_EQ(replicasOf("deployments"), 4);
  EXPECT_EQ(read("autoscalers", "/status/forecast/state"), "Learning");
}

TEST_F(Forecasting, OutlastsAnEditThatIsUndoneButNotAnotherWorkload) {
  startBeforeRise("maxReplicas: 30, forecast: Act");
  create(deploymentObject({.ns = key.ns, .name = "small"}, 1));
  const auto pointAt = [&](const std::string& workload) {
    cluster.patch("autoscalers", key, yaml("spec: {scaleTargetRef: {name: " + workload + "}}"));
  };
  pointAt("small");
  clock.advance(5min);
  EXPECT_EQ(read("autoscalers", "/status/forecast/state"), "Learning");
  pointAt("web");
  advanceTo(7h + 59min + 50s);
  EXPECT_GE(replicasOf("deployments"), 11);
  advanceTo(10h);
  pointAt("small");
  advanceTo(12h + 59min + 50s);
  EXPECT_EQ(read("autoscalers", "/status/forecast/state"), "Learning");
  EXPECT_EQ(replicasOf("deployments", "small"), 1);
}

TEST_F(Forecasting, SaysWhenNoMetricCanBeForecast) {
  create(deploymentObject(key, 4));
  create(autoscalerObject("Autoscaler", key, "Deployment",
                          "maxReplicas: 9, forecast: Act, " + utilizationYaml("memory", 50)));
  start();
  clock.advance(1min);
  EXPECT_EQ(read("autoscalers", "/status/forecast/state"), "NothingToForecast");
}

// Neither a canary that burns CPU nor young pods' warm-up may be learned as demand.
TEST(RolloutAwareForecasts, OutlastAReleaseAndCutOverloadOnUntidyPods) {
  std::string load;
  for (Duration at{}; at < days(3) + 12h; at += 1h)
    load += fmt::format("{{at: {}h, requests: {}}}, ", at / 1h, shiftsAt(Time(at)));
  const auto playWith = [&](const std::string& mode) {
    return playOurs({.strategy = canaryYaml(kRouted, {20, 50}, 10),
                     .policy = "maxReplicas: 60, forecast: " + mode + ", " + utilizationYaml("cpu", 70),
                     .replicas = 4,
                     .load = "[" + load + "]",
                     .pods = "startUp: 2m, idleCpu: 10m, cpuPerRequest: 2m, noise: 0.1, skew: 0.1, "
                             "warmUpCpu: 100m, warmUp: 3m",
                     .canary = "idleCpu: 150m",
                     .events = "{at: 2d10h15m, do: abort}",
                     .more = "overloadAt: 100, measureFrom: 2d12h, scrapeInterval: 30s",
                     .deployAt = "2d10h",
                     .duration = "3d12h"})
        .summary;
  };
  const sim::Summary reacting = playWith("Disabled");
  const sim::Summary forecasting = playWith("Act");
  EXPECT_GE(reacting.overloaded, 3 * 2min);
  EXPECT_LT(forecasting.overloaded, reacting.overloaded / 3);
  EXPECT_LT(forecasting.podHours, 1.1 * reacting.podHours);
}

// Two days to be trusted, and then a revision whose pods use 58m of their target of 60m when idle. Its load
// needs no more than 20 / (60 - 58) pods.
TEST(RolloutAwareForecasts, DoNotFeedOnTheIdleCostOfTheirOwnPods) {
  std::string load;
  for (Duration at{}; at < days(3); at += 1h)
    load += fmt::format("{{at: {}h, requests: {}}}, ", at / 1h, shiftsAt(Time(at)));
  const sim::Outcome outcome =
      playOurs({.policy = "maxReplicas: 200, forecast: Act, " + utilizationYaml("cpu", 60),
                .replicas = 4,
                .load = "[" + load + "]",
                .pods = "startUp: 2m, idleCpu: 2m, cpuPerRequest: 1m, noise: 0.1",
                .canary = "idleCpu: 58m, cpuPerRequest: 200u",
                .more = "measureFrom: 2d10h, scrapeInterval: 60s",
                .deployAt = "2d10h",
                .duration = "2d13h"});
  EXPECT_THAT(outcome.timeline,
              ::testing::Contains(::testing::Field(&sim::Entry::text, HasSubstr("may raise the count"))));
  EXPECT_LE(outcome.summary.peakPods, 15);
}

}  // namespace
}  // namespace rollscale::testing
