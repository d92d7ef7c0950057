#include "tests/unit/queue_worker.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

class Sleeping : public QueueWorker {
 protected:
  static constexpr const char* kMaySleep = "minReplicas: 0, maxReplicas: 50, idleAfter: 3m";

  void fallAsleep() {
    queue = 0;
    ASSERT_EQ(sizeAfter(4min), 0);
  }
};

TEST_F(Sleeping, ItSleepsAfterIdleAfterAndWakesStraightToTheNeed) {
  startWith(std::string(kMaySleep) +
            ", behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}");
  queue = 0;
  EXPECT_EQ(sizeAfter(2min), 2);
  queue = 1;
  clock.advance(30s);
  queue = 0;
  EXPECT_GT(sizeAfter(2min + 50s), 0);
  EXPECT_EQ(sizeAfter(50s), 0);
  EXPECT_THAT(status("/conditions"), HasSubstr("Asleep"));
  requests.clear();
  clock.advance(1h);
  EXPECT_LE(countRequests("PATCH"), 1);
  queue = 250;
  EXPECT_EQ(sizeAfter(21s), 25);
  queue = 10;
  EXPECT_EQ(sizeAfter(4min), 25);
}

TEST_F(Sleeping, RestartsDoNotKeepItAwake) {
  startWith(kMaySleep);
  queue = 0;
  for (int life = 0; life < 11; ++life) {
    const Count size = sizeAfter(25s);
    EXPECT_TRUE(size > 0 || life >= 7);
    restart();
  }
  EXPECT_EQ(sizeAfter(1s), 0);
}

TEST_F(Sleeping, NeverOnAFailedMetric) {
  startWith(kMaySleep);
  queue = 0;
  clock.advance(2min);
  queue.reset();
  EXPECT_EQ(sizeAfter(1h), 2);
  queue = 0;
  EXPECT_EQ(sizeAfter(2min + 50s), 1);
  EXPECT_EQ(sizeAfter(1min), 0);
  queue.reset();
  EXPECT_EQ(sizeAfter(1min), 0);
  EXPECT_THAT(status("/conditions"), HasSubstr("FailedGetExternalMetric"));
}

TEST_F(Sleeping, NeverWhileItsPodsAreBusy) {
  startWith(
      fmt::format("{}, fallback: {{replicas: 7}}, metrics: [{}, {{type: Resource, resource: {{name: cpu, "
                  "target: {{type: Utilization, averageUtilization: 80}}}}}}]",
                  kMaySleep, kQueueMetric));
  queue = 0;
  EXPECT_EQ(sizeAfter(20min), 2);
  cpu = 1;
  EXPECT_EQ(sizeAfter(5min), 0);
  EXPECT_EQ(sizeAfter(20min), 0) << "no pods to measure is no failure";
  queue.reset();
  EXPECT_EQ(sizeAfter(3min), 7);
}

TEST_F(Sleeping, NeverUnlessThatCanBeStored) {
  startWith(kMaySleep);
  link->intercept = [](const k8s::Request& request) {
    const bool saves =
        request.method != k8s::Method::Get && request.path.find("checkpoints") != std::string::npos;
    return saves ? std::optional(k8s::Response{.status = 500}) : std::nullopt;
  };
  queue = 0;
  EXPECT_EQ(sizeAfter(30min), 1);
  link->intercept = {};
  EXPECT_EQ(sizeAfter(6min), 0);
}

TEST_F(Sleeping, OurZeroAndAPersonsAreToldApartAcrossRestarts) {
  startWith(kMaySleep);
  for (const bool losesCheckpoint : {false, true}) {
    const auto longOutage = [&] {
      restart([&] {
        if (losesCheckpoint) loseCheckpoint();
        clock.advance(1h);
      });
    };
    fallAsleep();
    longOutage();
    queue = 60;
    EXPECT_EQ(sizeAfter(21s), 6);
    scaleByHand(0);
    EXPECT_EQ(sizeAfter(10min), 0);
    longOutage();
    EXPECT_EQ(sizeAfter(10min), 0);
    EXPECT_THAT(status("/conditions"), HasSubstr("ScalingDisabled"));
    scaleByHand(1);
  }
}

TEST_F(Sleeping, ItWakesEvenIfItWasKilledAsItWroteTheZero) {
  startWith(kMaySleep);
  queue = 0;
  clock.runUntil([&] { return replicasOf(plural) == 0; });
  restart();
  queue = 60;
  EXPECT_EQ(sizeAfter(21s), 6);
}

TEST_F(Sleeping, AZeroThatLandsAfterItsReplyWasLostIsStillOurs) {
  startWith(kMaySleep);
  std::optional<k8s::Request> delayed;
  link->intercept = [&](const k8s::Request& request) -> std::optional<k8s::Response> {
    if (request.body.find(R"("replicas":0})") == std::string::npos || !request.path.ends_with("/scale"))
      return std::nullopt;
    delayed = request;
    return k8s::Response{.status = 504};
  };
  queue = 0;
  clock.runUntil([&] { return delayed.has_value(); });
  queue = 20;
  ASSERT_EQ(sizeAfter(40s), 2);
  ASSERT_TRUE(cluster.server.handle(*delayed, "rollscale").ok());
  EXPECT_EQ(sizeAfter(20s), 2);
}

TEST_F(Sleeping, StatusRemembersItThroughABrokenSpecAndALostCheckpoint) {
  startWith(kMaySleep);
  fallAsleep();
  restart([&] {
    loseCheckpoint();
    cluster.patch("autoscalers", key, yaml("spec: {idleAfter: soon}"));
  });
  clock.advance(5min);
  ASSERT_THAT(status("/conditions"), HasSubstr("InvalidSpec"));
  cluster.patch("autoscalers", key, yaml("spec: {idleAfter: 3m}"));
  queue = 60;
  EXPECT_EQ(sizeAfter(21s), 6);
}

TEST_F(Sleeping, TimeThatNobodyWatchedIsNotIdle) {
  startWith(kMaySleep);
  queue = 0;
  clock.advance(90s);
  restart([&] { clock.advance(30min); });
  EXPECT_GT(sizeAfter(2min + 50s), 0);
  EXPECT_EQ(sizeAfter(30s), 0);
}

TEST_F(Sleeping, NeverWhilePodsHaveNoSample) {
  cpu = 1;
  startWith(
      fmt::format("{}, calculation: Kubernetes, metrics: [{}, {{type: Resource, resource: {{name: cpu, "
                  "target: {{type: Utilization, averageUtilization: 80}}}}}}]",
                  kMaySleep, kQueueMetric));
  link->onArrival = [this](const k8s::Request&) {
    cluster.server.metrics.pods.erase(cluster.server.store.all("pods").begin()->first);
  };
  queue = 0;
  EXPECT_EQ(sizeAfter(20min), 2);
}

TEST_F(Sleeping, OneThatOnlyObservesWritesTwiceAnHour) {
  startWith(std::string(kMaySleep) + ", dryRun: true");
  queue = 0;
  EXPECT_EQ(sizeAfter(10min), 2);
  requests.clear();
  clock.advance(1h);
  EXPECT_EQ(countRequests("checkpoints"), 2);
}

TEST_F(Sleeping, AScheduleAloneWakesItUntilItsLastDateHasPassed) {
  cpu = 1;
  startWith(fmt::format(
      "{}, {}, schedules: [{{name: a, start: '2024-10-04T01:00', end: '2024-10-04T02:00', minReplicas: 9}}]",
      kMaySleep, utilizationYaml("cpu", 80)));
  EXPECT_EQ(sizeAt(59min), 0);
  EXPECT_EQ(sizeAt(1h + 1s), 9);
  EXPECT_EQ(sizeAt(3h), 1);
}

TEST_F(Sleeping, APinOrAHigherMinimumWakesIt) {
  startWith(kMaySleep);
  fallAsleep();
  setPin({{.minReplicas = 3, .until = clock.now() + 1min}});
  EXPECT_EQ(sizeAfter(1s), 3);
  EXPECT_EQ(sizeAfter(5min), 0);
  cluster.patch("autoscalers", key, yaml("spec: {minReplicas: 2}"));
  EXPECT_EQ(sizeAfter(1s), 2);
}

TEST_F(Sleeping, ADeployWakesItUntilTheReleaseIsOver) {
  startWith(kMaySleep, kCanary);
  fallAsleep();
  cluster.deploy(key, "v2");
  EXPECT_EQ(sizeAfter(2s), 1);
  EXPECT_EQ(sizeAfter(1h), 1);
  cluster.command(key, RolloutCommand::Abort);
  EXPECT_EQ(sizeAfter(5min), 0);
  cluster.command(key, RolloutCommand::Retry);
  EXPECT_EQ(sizeAfter(10min), 1);
  cluster.command(key, RolloutCommand::PromoteFull);
  EXPECT_EQ(sizeAfter(5min), 0);
}

TEST_F(Sleeping, PoolsSleepAndWakeTogether) {
  create(deploymentObject({.ns = "shop", .name = "other"}, 1));
  startWith(std::string(kMaySleep) + ", pools: [{name: a, weight: 2}, {name: b, targetName: other}]");
  fallAsleep();
  EXPECT_EQ(replicasOf("deployments", "other"), 0);
  restart();
  queue = 90;
  EXPECT_EQ(sizeAfter(21s), 6);
  EXPECT_EQ(replicasOf("deployments", "other"), 3);
}

TEST_F(Sleeping, AZeroThatKedaLeftIsTakenOver) {
  create(
      yaml("{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {namespace: shop, name: web}, spec: "
           "{scaleTargetRef: {name: web}}}"));
  startWith(kMaySleep);
  queue = 0;
  scaleByHand(0);
  clock.advance(1min);
  cluster.server.handle(
      {.method = k8s::Method::Delete, .path = names::scaledObjects().object(key), .body = "{}"}, "kubectl");
  EXPECT_EQ(sizeAfter(1min), 0);
  queue = 60;
  EXPECT_EQ(sizeAfter(21s), 6);
}

}  // namespace
}  // namespace rollscale::testing
