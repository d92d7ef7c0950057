#include <random>

#include <boost/json/serialize.hpp>

#include "cli/history/history_view.h"
#include "reconciler/autoscaler/pin_request.h"
#include "reconciler/history/history_writer.h"
#include "tests/unit/simulated_operator.h"

namespace rollscale::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::StartsWith;
using EntryKind = HistoryEntry::Kind;

// Each pod of web idles at 10m, and the ready ones share `load`.
class Histories : public SimulatedOperator {
 protected:
  void startAt(Count replicas, const std::string& spec) {
    create(deploymentObject(key, replicas));
    startWith("Deployment", spec);
  }
  void startWith(const std::string& kind, const std::string& spec) {
    cpuOf = [this](const sim::Stored&) { return 10 + (load / std::ssize(cluster.server.store.all("pods"))); };
    create(autoscalerObject("Autoscaler", key, kind, spec + ", " + utilizationYaml("cpu", 60)));
    start();
  }
  void setCount(Count replicas) {
    cluster.patch("deployments", key, {{"spec", {{"replicas", replicas}}}}, "kube-controller-manager");
  }

  StoredHistory stored() {
    return readHistory(cluster.server.store.find("autoscalercheckpoints", key)->fields());
  }
  std::vector<std::string> texts(EntryKind kind) {
    std::vector<std::string> found;
    for (const HistoryEntry& entry : stored().entries) {
      if (entry.kind == kind) found.push_back(entry.text);
    }
    return found;
  }
  std::vector<std::pair<Count, Count>> changes() {
    std::vector<std::pair<Count, Count>> found;
    for (const HistoryEntry& entry : stored().entries) {
      if (entry.from && entry.kind != EntryKind::Estimated) found.emplace_back(*entry.from, entry.replicas);
    }
    return found;
  }
  // As the API server saw them.
  k8s::Handle recordChanges(std::vector<std::pair<Count, Count>>& into) {
    return cluster.server.store.observe([&, last = replicasOf("deployments")](const sim::Change&) mutable {
      if (const Count count = replicasOf("deployments"); count != last)
        into.emplace_back(std::exchange(last, count), count);
    });
  }
  std::string estimate() { return read("autoscalers", "/status/desiredReplicas"); }

  std::int64_t load = 200;
};

TEST_F(Histories, NameEachChangeItsReasonAndOtherWriters) {
  startAt(4, "maxReplicas: 30");
  clock.advance(1min);
  load = 260;
  clock.advance(2min);
  load = 450;
  setCount(9);
  clock.advance(20s);
  EXPECT_THAT(changes(), ElementsAre(std::pair(4, 5), std::pair(5, 9)));
  EXPECT_THAT(texts(EntryKind::Scaled), ElementsAre("cpu is 75% against a target of 60%, which asks for 5"));
  EXPECT_THAT(texts(EntryKind::OtherWriter), ElementsAre("kube-controller-manager set it"));
}

TEST_F(Histories, TellOfPinsAndFailedMetricsOnce) {
  startAt(4, "maxReplicas: 30");
  cluster.server.handle(
      pinRequest(key, bounds::Pin{.minReplicas = 6, .until = clock.now() + 2min, .reason = "sale"}),
      "kubectl");
  clock.advance(1min);
  restart();
  cluster.server.metrics.down = true;
  clock.advance(3min);
  restart();
  clock.advance(1min);
  cluster.server.metrics.down = false;
  clock.advance(1min);
  EXPECT_THAT(texts(EntryKind::Bounds),
              ElementsAre("the bounds are 1 to 30", HasSubstr("(sale)"), "the bounds are 1 to 30"));
  EXPECT_THAT(texts(EntryKind::Metrics), ElementsAre(StartsWith("cpu failed: "), "no metric fails any more"));
}

TEST_F(Histories, FollowAReleasesSteps) {
  for (const auto& object : rolloutObjects(key, 4, kCanary)) create(object);
  startWith("Rollout", "maxReplicas: 30");
  cluster.deploy(key, "next");
  for (int step = 0; step < 2; ++step) {
    clock.advance(1min);
    cluster.command(key, RolloutCommand::Promote);
  }
  clock.advance(1min);
  EXPECT_THAT(texts(EntryKind::Release),
              IsSupersetOf({HasSubstr("at step 2 of 4, weight 20"), HasSubstr("at step 4 of 4, weight 60"),
                            HasSubstr("the release is over")}));
}

// Kills fall at every distance from a write, even between it and its checkpoint.
TEST_F(Histories, AreWholeThroughKillsAndLostReplies) {
  startAt(4, "maxReplicas: 30, behavior: {scaleDown: {stabilizationWindowSeconds: 0}}");
  std::vector<std::pair<Count, Count>> truth;
  const k8s::Handle recording = recordChanges(truth);
  link->delayOf = [](const k8s::Request&) { return 20ms; };
  for (int round = 0; round < 40; ++round) {
    load = round % 2 == 0 ? 600 + (10 * round) : 150;
    const std::size_t before = truth.size();
    const Time deadline = clock.now() + 3min;
    clock.runUntil([&] { return truth.size() > before || clock.now() > deadline; });
    clock.advance(Duration(3 * round));
    restart();
    clock.advance(1min);
  }
  EXPECT_GE(truth.size(), 40);
  EXPECT_EQ(changes(), truth);
  EXPECT_THAT(texts(EntryKind::OtherWriter), ElementsAre());
}

TEST_F(Histories, OutliveADamagedMemoryAndAnUnreadableCheckpoint) {
  startAt(4, "maxReplicas: 30");
  setCount(5);
  clock.advance(1min);
  restart([&] { cluster.patch("autoscalercheckpoints", key, {{"checksum", "0"}}); });
  clock.advance(1min);
  link->intercept = [](const k8s::Request& request) {
    const bool reads =
        request.method == k8s::Method::Get && request.path.find("checkpoints") != std::string::npos;
    return reads ? std::optional(k8s::Response{.status = 500}) : std::nullopt;
  };
  restart();
  clock.advance(1min);
  load = 300;
  setCount(6);
  clock.advance(1min);
  EXPECT_THAT(changes(), ElementsAre(std::pair(4, 5), std::pair(5, 6)));
}

TEST_F(Histories, OfANamesakeAreReplaced) {
  startAt(4, "maxReplicas: 30");
  setCount(5);
  clock.advance(1min);
  restart([&] {
    cluster.patch("autoscalercheckpoints", key, yaml("{autoscalerUid: other, history: {'7': {page: 7}}}"));
  });
  clock.advance(20s);
  EXPECT_THAT(changes(), ElementsAre());
  EXPECT_EQ(stored().damagedPages, 0);
}

// 200m of work needs 4 pods at 50m above their idle cost, and 500m needs 10.
TEST_F(Histories, AnObserverKeepsItsOwnCountThroughARestartAndTakesOverFromTheRealOne) {
  create(autoscalerObject("HorizontalPodAutoscaler", key, "Deployment", "maxReplicas: 30"));
  startAt(4,
          "maxReplicas: 30, behavior: {scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}");
  clock.advance(1min);
  setCount(7);
  for (int minute = 0; minute < 12; ++minute) {
    clock.advance(1min);
    ASSERT_EQ(estimate(), "4");
    if (minute == 0 || minute == 4) restart();
  }
  EXPECT_EQ(read("autoscalers", "/status/currentReplicas"), "7");
  EXPECT_THAT(read("autoscalers", "/status/reason"), HasSubstr("on its own count of 4"));
  EXPECT_THAT(read("autoscalers", "/status/conditions/3/message"), HasSubstr("is an estimate"));

  cluster.server.store.erase(cluster.server.store.find("horizontalpodautoscalers", key), {});
  clock.advance(20s);
  EXPECT_EQ(replicasOf("deployments"), 6);
  EXPECT_THAT(texts(EntryKind::Ownership), ElementsAre(HasSubstr("only observes"), HasSubstr("in charge")));
}

TEST_F(Histories, AnEstimateGrowsPastTheRealCountAndNeverBecomesAWrite) {
  startAt(4, "maxReplicas: 30, dryRun: true");
  load = 500;
  clock.advance(3min);
  EXPECT_THAT(estimate(), ::testing::AnyOf("10", "11"));
  load = 200;
  clock.advance(6min);
  EXPECT_THAT(estimate(), ::testing::AnyOf("4", "5"));
  EXPECT_THAT(texts(EntryKind::Estimated), Contains(HasSubstr("cpu is 135%")));
  cluster.patch("autoscalers", key, yaml("spec: {dryRun: false}"));
  clock.advance(1min);
  EXPECT_THAT(changes(), ElementsAre());
}

TEST_F(Histories, TimeWithoutAnOperatorIsNotObserved) {
  startAt(4, "maxReplicas: 30, dryRun: true");
  clock.advance(65min);
  restart([&] { clock.advance(48h); });
  clock.advance(10min);
  const int seconds = std::stoi(at(cli::encodeHistory(stored(), {.now = clock.now()}), "/observed/seconds"));
  EXPECT_NEAR(seconds, 75 * 60, 6 * 60);
}

TEST_F(Histories, TellOfTroubleBeforeAnyDecision) {
  startWith("Deployment", "maxReplicas: 30");
  clock.advance(1min);
  restart();
  clock.advance(1min);
  EXPECT_THAT(texts(EntryKind::Trouble), ElementsAre(HasSubstr("Deployment web does not exist")));
  EXPECT_EQ(read("autoscalercheckpoints", "/savedAt").substr(0, 4), "1970")
      << "it must not pass for a fresh memory";
}

HistoryEntry someChange(std::minstd_rand& random, Time at, Count from) {
  const Count cpu = 30 + static_cast<Count>(random() % 70);
  const Count to = std::max<Count>(from + static_cast<Count>(random() % 9) - 4, 2);
  return {.at = at,
          .from = from,
          .replicas = to,
          .text = fmt::format("cpu is {}% against a target of 60%, which asks for {}; the 300s scale-down "
                              "window holds it at {}",
                              cpu, to - static_cast<Count>(random() % 2), to),
          .seen = {.readyPods = from, .usage = cpu * 100 / 60}};
}

TEST(HistoryPages, HoldAWeekOfAChangeInEveryFiveMinutesAndThenDropTheOldest) {
  std::minstd_rand random(1);
  boost::json::value checkpoint{{"history", boost::json::object()}};
  HistoryWriter writer;
  writer.learn(k8s::Field(checkpoint));
  std::vector<HistoryEntry> all;
  const auto addChanges = [&](int count) {
    for (int index = 0; index < count; ++index) {
      const Time at =
          Time(std::chrono::days(20000)) + (5min * all.size()) + std::chrono::seconds(random() % 300);
      writer.news.push_back(all.emplace_back(someChange(random, at, all.empty() ? 20 : all.back().replicas)));
      const boost::json::object patch = writer.takePatch();
      ASSERT_LE(patch.size(), 2);
      for (const auto& page : patch) checkpoint.at("history").as_object()[page.key()] = page.value();
      writer.learn(k8s::Field(checkpoint));
    }
  };
  addChanges(7 * 24 * 12);
  EXPECT_TRUE(readHistory(k8s::Field(checkpoint)).entries == all);
  EXPECT_FALSE(readHistory(k8s::Field(checkpoint)).olderWereDropped);

  addChanges(1500);
  const StoredHistory kept = readHistory(k8s::Field(checkpoint));
  EXPECT_GE(kept.entries.size(), 7 * 24 * 12);
  EXPECT_TRUE(std::ranges::equal(kept.entries, std::span(all).last(kept.entries.size())));
  EXPECT_LE(boost::json::serialize(checkpoint).size(), 49 * 1024);
  EXPECT_THAT(cli::describeHistory(kept, {.now = all.back().at})[0],
              StartsWith("Older entries were dropped"));
  EXPECT_THAT(cli::describeHistory(kept, {.since = all.back().at - 1h, .now = all.back().at})[0],
              StartsWith("TIME"));

  checkpoint.at_pointer("/history/3/entries") = "AAAA";
  EXPECT_EQ(readHistory(k8s::Field(checkpoint)).damagedPages, 1);
}

// Made with Python's zlib and base64.
TEST(HistoryPages, OfThisFormatStayReadable) {
  const boost::json::value checkpoint = yaml(
      "history: {'0': {page: 0, entries: "
      "'eJyLNrQwgAIdJf+SjNSi8KLMktQiJR0THXMgVspOTUlUKE4tUcgsUdIx1bE0juUCAHS8DiU='}}");
  EXPECT_THAT(readHistory(k8s::Field(checkpoint)).entries,
              ElementsAre(HistoryEntry{.at = Time(1800000000s),
                                       .kind = EntryKind::OtherWriter,
                                       .from = 4,
                                       .replicas = 7,
                                       .estimate = 4,
                                       .text = "keda set it",
                                       .seen = {.readyPods = 5, .usage = 93}}));
}

TEST(HistoryView, AddsUpThePodHoursBetweenTheTwoCounts) {
  const Time start{std::chrono::days(20000)};
  const StoredHistory history{.entries = {{.at = start, .replicas = 9},
                                          {.at = start + 1h, .replicas = 7, .estimate = 4},
                                          {.at = start + 3h, .replicas = 7, .estimate = 8}},
                              .savedAt = start + 4h};
  const boost::json::value all = cli::encodeHistory(history, {.now = start + 4h});
  EXPECT_EQ(all.at("observed"), (boost::json::value{{"seconds", 10800},
                                                    {"actualPodHours", 21.0},
                                                    {"estimatedPodHours", 16.0},
                                                    {"podHoursSaved", 5.0}}));
  EXPECT_EQ(cli::describeHistory(history, {.since = start + 2h, .now = start + 4h}).back(),
            "It would have left out 3.00 pod-hours, and added 1.00 at other times.");
  EXPECT_EQ(at(cli::encodeHistory(history, {.now = start + 50h}), "/observed/seconds"), "12600");
}

}  // namespace
}  // namespace rollscale::testing
