#include "reconciler/records/overrides_decoder.h"
#include "tests/unit/queue_worker.h"

namespace rollscale::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Overrides : public QueueWorker {};

// Berlin is two hours ahead, so this is from 00:30 to 01:00.
constexpr const char* kEarlyShift =
    "{name: early, start: '30 2 * * 5', end: '0 3 * * *', timeZone: Europe/Berlin, ";

TEST_F(Overrides, AScheduleStartsOnTimeWithNoMetricAndEndsByThePolicies) {
  startWith(fmt::format(
      "maxReplicas: 10, schedules: [{}minReplicas: 20, maxReplicas: 40}}], behavior: {{scaleDown: "
      "{{policies: [{{type: Pods, value: 5, periodSeconds: 120}}]}}}}",
      kEarlyShift));
  queue.reset();
  EXPECT_EQ(sizeAt(30min - 1s), 2);
  EXPECT_EQ(status("/bounds/nextChangeTime"), "2024-10-04T00:30:00Z");
  EXPECT_EQ(sizeAt(30min + 1s), 20);
  EXPECT_EQ(yaml(status("/bounds")),
            yaml("{minReplicas: 20, maxReplicas: 40, setBy: schedule early, nextChange: schedule early ends, "
                 "nextChangeTime: '2024-10-04T01:00:00Z'}"));
  EXPECT_THAT(events, AllOf(HasSubstr("from 2 to 20: schedule early sets minReplicas to 20"),
                            HasSubstr("BoundsChanged: the bounds are 20 to 40, by schedule early")));
  queue = 20;
  EXPECT_EQ(sizeAt(64min + 50s), 20);
  EXPECT_EQ(sizeAt(66min), 15);
  restart();
  EXPECT_EQ(sizeAt(66min + 50s), 15);
  EXPECT_EQ(sizeAt(68min), 10);
  EXPECT_EQ(sizeAt(80min), 2);
  EXPECT_EQ(status("/bounds/nextChangeTime"), "2024-10-11T00:30:00Z");
}

TEST_F(Overrides, AScheduleIsNotMissedByARestart) {
  startWith(fmt::format("maxReplicas: 50, schedules: [{}minReplicas: 20}}]", kEarlyShift));
  sizeAt(29min);
  restart([&] { sizeAt(45min); });
  EXPECT_EQ(sizeAfter(1s), 20);
}

TEST_F(Overrides, AHigherMaximumEndsGraduallyAndNeverOnAFailedMetric) {
  startWith(fmt::format("maxReplicas: 10, schedules: [{}maxReplicas: 40}}]", kEarlyShift));
  queue = 300;
  EXPECT_EQ(sizeAt(29min), 10);
  EXPECT_EQ(sizeAt(59min), 30);
  queue.reset();
  restart([&] {
    loseCheckpoint();
    sizeAt(65min);
  });
  EXPECT_EQ(sizeAt(80min), 30);
  queue = 900;
  EXPECT_EQ(sizeAt(90min), 10);
  scaleByHand(30);
  EXPECT_EQ(sizeAfter(20s), 10);
}

TEST_F(Overrides, SchedulesCostNoRequestsBetweenTheirChanges) {
  startWith("maxReplicas: 50");
  const auto requestsInAnHour = [&] {
    clock.advance(20min);
    requests.clear();
    clock.advance(1h + 4s + 800ms);
    return requests.size() - static_cast<std::size_t>(countRequests("watch=") + countRequests("/status"));
  };
  const std::size_t without = requestsInAnHour();
  cluster.patch("autoscalers", key,
                yaml("spec: {schedules: [{name: a, start: '0 0 * * *', end: '0 9 * * *', minReplicas: 5}]}"));
  EXPECT_LE(requestsInAnHour(), without + 1);
  EXPECT_EQ(countRequests("PATCH"), 0);
}

TEST_F(Overrides, AWrongScheduleIsNamedAndTheRestGoesOn) {
  startWith(
      "minReplicas: 0, maxReplicas: 50, schedules: [{name: a, start: '0 24 * * *', end: '0 9 * * *', "
      "minReplicas: 30},"
      "{name: b, start: '2024-10-04T01:00', end: '2024-10-04 02:00:00', minReplicas: 9}]");
  queue = 40;
  EXPECT_EQ(sizeAfter(1min), 4);
  EXPECT_THAT(status("/conditions"),
              AllOf(HasSubstr("InvalidSchedule"),
                    HasSubstr("spec.schedules[0].start: expected an hour from 0 to 23")));
  queue = 0;
  EXPECT_EQ(sizeAt(59min), 1) << "the wrong one may have been meant to wake it";
  EXPECT_EQ(sizeAt(61min), 9);
}

TEST(Schedules, EachKindOfMistakeIsRefusedWithItsCause) {
  for (const auto& [fields, cause] : std::vector<std::pair<std::string, std::string>>{
           {"start: '0 8 * *', end: '0 9 * * *'", "expected minute, hour, day"},
           {"start: '0 0 8 * * *', end: '0 9 * * *'", "expected minute, hour, day"},
           {"start: '@daily', end: '0 9 * * *'", "expected minute, hour, day"},
           {"start: '60 8 * * *', end: '0 9 * * *'", "a minute from 0 to 59"},
           {"start: '0 8, * * *', end: '0 9 * * *'", "an hour from 0 to 23"},
           {"start: '0 8 * * fri-mon', end: '0 9 * * *'", "runs backwards"},
           {"start: '*/0 8 * * *', end: '0 9 * * *'", "above 0"},
           {"start: '0 8 30 feb *', end: '0 9 * * *'", "no such month"},
           {"start: '0 8 * * *', end: '00 08 * * 0-6'", "would never end"},
           {"start: '0 8 * * *', end: '2027-01-01T00:00'", "expected minute, hour, day"},
           {"start: '2027-02-30T00:00', end: '2027-03-01T00:00'", "expected a date and time"},
           {"start: '2027-02-01', end: '2027-03-01'", "expected a date and time"},
           {"start: '2027-03-01T00:00', end: '2027-03-01T00:00'", "must be after start"},
           {"start: '0 8 * * *', end: '0 9 * * *', timeZone: Europe/Bonn", "IANA time zone"},
           {"start: '0 8 * * *', end: '0 9 * * *', timeZone: Europe", "IANA time zone"},
           {"start: '0 8 * * *', end: '0 9 * * *', timeZone: localtime", "IANA time zone"},
           {"start: '0 8 * * *', end: '0 9 * * *', timeZone: /usr/share/zoneinfo/UTC", "IANA time zone"},
           {"start: '0 8 * * *', end: '0 9 * * *', maxReplicas: 1", "below minReplicas"}}) {
    const boost::json::value schedule = yaml("{name: a, minReplicas: 2, " + fields + "}");
    EXPECT_THAT([&] { decodeSchedule(k8s::Field(schedule)); },
                ::testing::ThrowsMessage<k8s::FieldError>(HasSubstr(cause)))
        << fields;
  }
}

TEST(Schedules, RareAndDistantTimesAreFound) {
  const auto startAfter = [](const std::string& fields, const char* now) {
    const bounds::Schedule schedule =
        decodeSchedule(k8s::Field(yaml("{name: a, minReplicas: 2, " + fields + "}")));
    return k8s::formatTime(windowAt(schedule, k8s::parseTime(now).value()).value().from);
  };
  EXPECT_EQ(startAfter("start: '0 0 29 2 *', end: '0 0 1 3 *'", "2097-01-01T00:00:00Z"),
            "2104-02-29T00:00:00Z");
  EXPECT_EQ(
      startAfter("start: '0 8 * * *', end: '0 9 * * *', timeZone: Europe/Berlin", "2045-07-01T00:00:00Z"),
      "2045-07-01T06:00:00Z");
  EXPECT_EQ(startAfter("start: '2027-03-28T02:30', end: '2027-03-28T09:00', timeZone: Europe/Berlin",
                       "2027-01-01T00:00:00Z"),
            "2027-03-28T01:00:00Z");
  EXPECT_EQ(startAfter("start: '2027-10-31T02:30', end: '2027-10-31T09:00', timeZone: Europe/Berlin",
                       "2027-01-01T00:00:00Z"),
            "2027-10-31T00:30:00Z");
}

TEST_F(Overrides, APinActsAtOncePassesTheMaximumAndExpires) {
  startWith("maxReplicas: 10");
  setPin({{.minReplicas = 30, .until = clock.now() + 2h, .reason = "launch"}});
  EXPECT_EQ(sizeAfter(100ms), 30);
  scaleByHand(2);
  EXPECT_EQ(sizeAfter(100ms), 30) << "a sync's count is put back";
  restart([&] { loseCheckpoint(); });
  EXPECT_EQ(sizeAfter(2h + 4min), 30);
  EXPECT_EQ(sizeAfter(2min), 2);
  EXPECT_THAT(events, HasSubstr("pinned to at least 30 until 2024-10-04T02:10:01Z (launch)"));
  EXPECT_THAT(status("/conditions"), Not(HasSubstr("Pinned")));
}

TEST_F(Overrides, APinsMaximumBeatsASchedule) {
  startWith(fmt::format("maxReplicas: 50, schedules: [{}minReplicas: 20}}]", kEarlyShift));
  ASSERT_EQ(sizeAt(35min), 20);
  setPin({{.maxReplicas = 4, .until = clock.now() + 2h}});
  EXPECT_EQ(sizeAfter(100ms), 4);
  setPin(std::nullopt);
  EXPECT_EQ(sizeAfter(100ms), 20);
}

TEST_F(Overrides, PoolsShareAPin) {
  create(deploymentObject({.ns = "shop", .name = "other"}, 1));
  startWith("maxReplicas: 10, pools: [{name: a, weight: 2}, {name: b, targetName: other}]");
  setPin({{.minReplicas = 30, .until = clock.now() + 1h}});
  EXPECT_EQ(sizeAfter(1s), 20);
  EXPECT_EQ(replicasOf("deployments", "other"), 10);
  EXPECT_EQ(sizeAfter(64min), 20);
  EXPECT_EQ(sizeAfter(3min), 1);
}

TEST_F(Overrides, AFallbackRaisesOnceAMetricHasFailedForLongEnough) {
  startWith("maxReplicas: 50, fallback: {after: 2m, replicas: 20}");
  queue.reset();
  for (int life = 0; life < 4; ++life) {
    EXPECT_EQ(sizeAfter(28s), 2);
    restart();
  }
  EXPECT_EQ(sizeAfter(50s), 20);
  EXPECT_EQ(status("/bounds/setBy"), "fallback");
  queue = 300;
  EXPECT_EQ(sizeAfter(2min), 30);
  queue.reset();
  EXPECT_EQ(sizeAfter(20min), 30);
}

TEST_F(Overrides, AFallbackIsNotForAMetricThatRecoveredWhileTheOperatorWasDown) {
  startWith("maxReplicas: 50, fallback: {after: 2m, replicas: 20}");
  queue.reset();
  clock.advance(1min);
  queue = 20;
  restart([&] { clock.advance(10min); });
  EXPECT_EQ(sizeAfter(10s), 2);
}

TEST_F(Overrides, AHoldExpiresAtItsTime) {
  startWith("maxReplicas: 50", kCanary);
  cluster.controller.setRunning(false);
  cluster.patch("rollouts", key,
                yaml("metadata: {annotations: {rollscale.dev/hold: '2024-10-04T02:20:00+02:00'}}"));
  scaleByHand(3);
  const auto pods = [&] { return cluster.server.store.all("pods").size(); };
  queue = 40;
  EXPECT_EQ(sizeAt(20min - 1s), 3);
  EXPECT_EQ(pods(), 2);
  EXPECT_THAT(status("/conditions"), HasSubstr("until 2024-10-04T00:20:00Z"));
  sizeAt(20min + 200ms);
  EXPECT_GE(pods(), 3);
  EXPECT_EQ(sizeAt(21min), 4);
}

TEST_F(Overrides, AHoldThatIsNoTimeHoldsAndSaysSo) {
  startWith("maxReplicas: 50", kCanary);
  cluster.patch("rollouts", key, yaml("metadata: {annotations: {rollscale.dev/hold: 30s}}"));
  queue = 40;
  EXPECT_EQ(sizeAfter(5min), 2);
  EXPECT_THAT(status("/conditions"), HasSubstr("InvalidHold"));
  EXPECT_THAT(events,
              HasSubstr("InvalidHold: it has the annotation rollscale.dev/hold, which will not expire"));
}

}  // namespace
}  // namespace rollscale::testing
