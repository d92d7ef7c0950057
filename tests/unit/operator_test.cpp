#include "tests/unit/simulated_operator.h"

namespace rollscale::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

TEST_F(SimulatedOperator, AQuietFleetCostsOneBatchAPeriodAndNoWrites) {
  for (int index = 0; index < 30; ++index) {
    const k8s::Key each{.ns = "shop", .name = fmt::format("web-{}", index)};
    create(deploymentObject(each, 2));
    create(autoscalerObject("Autoscaler", each, "Deployment", "maxReplicas: 5"));
  }
  start();
  clock.advance(1min);
  requests.clear();
  clock.advance(10min);
  EXPECT_EQ(countRequests("/pods?labelSelector=app%20in"), 40);
  EXPECT_EQ(countRequests("/scale"), 0);
  EXPECT_EQ(countRequests("PATCH"), 0);
}

TEST_F(SimulatedOperator, AFreshSampleIsActedOnAtOnce) {
  create(deploymentObject(key, 2));
  create(autoscalerObject("Autoscaler", key, "Deployment", "maxReplicas: 5"));
  start();
  clock.advance(58s);
  cpu = 150;
  clock.advance(1400ms);
  EXPECT_EQ(read("deployments", "/spec/replicas"), "4");
}

TEST_F(SimulatedOperator, SamplesFromTheFutureThatThenFreezeShrinkNothing) {
  create(deploymentObject(key, 8));
  create(autoscalerObject("Autoscaler", key, "Deployment", "maxReplicas: 10"));
  start();
  clock.advance(1min);
  cpu = 25;
  stamp = [frozen = clock.now() + 600s] { return frozen; };
  for (int minute = 0; minute < 30; ++minute) {
    clock.advance(1min);
    EXPECT_EQ(read("deployments", "/spec/replicas"), "8");
    EXPECT_EQ(read("autoscalers", "/status/conditions/1/reason"), "FailedGetResourceMetric") << minute;
  }
  stamp = [this] { return clock.now(); };
  clock.advance(30s);
  EXPECT_EQ(read("deployments", "/spec/replicas"), "3");
}

TEST_F(SimulatedOperator, SamplesThatLagAreUsedUntilTheyStop) {
  create(deploymentObject(key, 2));
  create(autoscalerObject("Autoscaler", key, "Deployment", "maxReplicas: 4"));
  stamp = [this] { return clock.now() - 5min; };
  cpu = 160;
  start();
  clock.advance(40s);
  EXPECT_EQ(read("deployments", "/spec/replicas"), "4");
  cpu = 10;
  stamp = [frozen = stamp()] { return frozen; };
  clock.advance(10min);
  EXPECT_EQ(read("deployments", "/spec/replicas"), "4");
  EXPECT_EQ(read("autoscalers", "/status/conditions/1/reason"), "FailedGetResourceMetric");
}

TEST_F(SimulatedOperator, AbsurdSamplesInAReleaseLeaveNoTrace) {
  for (const auto& object : rolloutObjects(key, 4, kCanary)) create(object);
  create(autoscalerObject("Autoscaler", key, "Rollout", "maxReplicas: 8"));
  clock.advance(10s);
  cluster.deploy(key, "next");
  start();
  for (const std::int64_t absurd :
       {std::int64_t{9'000'000'000'000}, std::int64_t{0}, std::int64_t{9'000'000'000'000}}) {
    cpu = absurd;
    clock.advance(1min);
  }
  EXPECT_EQ(read("rollouts", "/spec/replicas"), "8");
  cpu = 10;
  clock.advance(20min);
  EXPECT_LE(std::stoi(read("rollouts", "/spec/replicas")), 2);
  cpu = 200;
  clock.advance(2min);
  EXPECT_EQ(read("rollouts", "/spec/replicas"), "8");
}

TEST_F(SimulatedOperator, IdenticalQueriesAreShared) {
  for (const char* name : {"a", "b"}) {
    create(deploymentObject({.ns = "shop", .name = name}, 1));
    create(autoscalerObject("Autoscaler", {.ns = "shop", .name = name}, "Deployment",
                            "maxReplicas: 5, metrics: [{type: External, external: {metric: {name: Jobs}, "
                            "target: {type: Value, value: 1}}}]"));
  }
  start();
  EXPECT_EQ(countRequests("/external.metrics.k8s.io/v1beta1/namespaces/shop/jobs"), 1);
}

TEST_F(SimulatedOperator, ItOnlyObservesWhileAnythingElseIsInCharge) {
  cpu = 150;
  create(deploymentObject(key, 2));
  boost::json::value older = autoscalerObject("Autoscaler", key, "Deployment", "maxReplicas: 2");
  older.at("metadata").at("name") = "older";
  create(older);
  create(autoscalerObject("HorizontalPodAutoscaler", key, "Deployment", "maxReplicas: 2"));
  create(
      yaml("{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {namespace: shop, name: web}, spec: "
           "{scaleTargetRef: {name: web}}}"));
  clock.advance(1s);
  create(autoscalerObject("Autoscaler", key, "Deployment", "maxReplicas: 4"));
  start();
  for (const auto& [kind, name] :
       {std::pair("HorizontalPodAutoscaler", "web"), {"ScaledObject", "web"}, {"Autoscaler", "older"}}) {
    EXPECT_THAT(read("autoscalers", "/status/conditions/3/message"),
                HasSubstr(fmt::format("{} {} scales the same workload", kind, name)));
    EXPECT_EQ(read("autoscalers", "/status/desiredReplicas"), "4");
    EXPECT_EQ(read("deployments", "/spec/replicas"), "2");
    cluster.patch("deployments", key, yaml("metadata: {annotations: {rollscale.dev/hold: 'true'}}"));
    cluster.server.store.erase(cluster.server.store.find(sim::pluralOf(kind), {.ns = "shop", .name = name}),
                               {});
    clock.advance(20s);
  }
  EXPECT_EQ(read("autoscalers", "/status/conditions/3/reason"), "Held");
  EXPECT_EQ(read("deployments", "/spec/replicas"), "2");
  cluster.patch("deployments", key, yaml("metadata: {annotations: null}"));
  clock.advance(20s);
  EXPECT_EQ(read("deployments", "/spec/replicas"), "4");
}

TEST_F(SimulatedOperator, AnHpaThatHasNotAnsweredYetIsNotDisagreedWith) {
  create(deploymentObject(key, 2));
  for (const char* kind : {"HorizontalPodAutoscaler", "Autoscaler"})
    create(autoscalerObject(kind, key, "Deployment", "maxReplicas: 4"));
  cluster.patch("horizontalpodautoscalers", key, yaml("status: {desiredReplicas: 0}"));
  start();
  EXPECT_EQ(read("autoscalers", "/status/desiredReplicas"), "2");
  EXPECT_EQ(read("autoscalers", "/status/otherDesiredReplicas"), "");
  cluster.patch("horizontalpodautoscalers", key, yaml("status: {desiredReplicas: 3}"));
  clock.advance(20s);
  EXPECT_EQ(read("autoscalers", "/status/otherDesiredReplicas"), "3");
}

TEST_F(SimulatedOperator, ASlowFirstListIsNotReportedAsAFault) {
  for (const auto& object : rolloutObjects(key, 2, kCanary)) create(object);
  create(autoscalerObject("Autoscaler", key, "Rollout", "maxReplicas: 4"));
  link->faults.latency = 7s;
  start();
  clock.advance(40s);
  EXPECT_EQ(countRequests("/events"), 0);
  link->faults.latency = 1ms;
  clock.advance(1min);
  EXPECT_EQ(read("autoscalers", "/status/conditions/1/reason"), "ValidMetricFound");
}

TEST_F(SimulatedOperator, TwoAutoscalersOfTheSamePodsAreAmbiguous) {
  for (const char* name : {"web", "twin"}) {
    boost::json::value deployment = deploymentObject(key, 1);
    deployment.at("metadata").at("name") = name;
    create(deployment);
    create(autoscalerObject("Autoscaler", {.ns = "shop", .name = name}, "Deployment",
                            "maxReplicas: 4, calculation: Kubernetes"));
  }
  start();
  clock.advance(20s);
  for (const char* name : {"web", "twin"})
    EXPECT_EQ(read("autoscalers", "/status/conditions/1/reason", name), "AmbiguousSelector");
}

TEST_F(SimulatedOperator, PreviewWaitsWhileTheActiveWriteFails) {
  for (const auto& object : rolloutObjects(key, 2, kBlueGreen)) create(object);
  clock.advance(10s);
  cluster.deploy(key, "next");
  start();
  cluster.controller.setRunning(false);
  link->faults.conflictRate = 1;
  cluster.patch("rollouts", key, yaml("spec: {replicas: 5}"));
  clock.advance(30s);
  const auto size = [&](const char* field) {
    return read("replicasets", "/spec/replicas", "web-" + read("rollouts", field));
  };
  EXPECT_EQ(size("/status/currentPodHash"), "2");
  link->faults.conflictRate = 0;
  requests.clear();
  clock.advance(30s);
  EXPECT_EQ(size("/status/currentPodHash"), "5");
  EXPECT_THAT(requests.at(1), HasSubstr("PATCH /apis/apps/v1/namespaces/shop/replicasets/web-" +
                                        read("rollouts", "/status/stableRS")));
}

TEST_F(SimulatedOperator, StandaloneStandsBackFromARivalEvenIfItsRepliesAreLost) {
  cluster.controller.setRunning(false);
  for (const auto& object : rolloutObjects(key, 2, kCanary)) create(object);
  start(rollout::Mode::Standalone);
  clock.advance(10s);
  const std::string set = "web-" + read("rollouts", "/status/stableRS");
  link->faults.lostReplyRate = 1;
  int undone = 0;
  for (int round = 0; round < 10; ++round) {
    cluster.patch("replicasets", {.ns = "shop", .name = set}, yaml("spec: {replicas: 4}"), "rival");
    clock.advance(1s);
    undone += read("replicasets", "/spec/replicas", set) == "2" ? 1 : 0;
  }
  // The write that first sized it was overwritten too, which makes three.
  EXPECT_EQ(undone, 2);
  clock.advance(5min);
  EXPECT_EQ(read("replicasets", "/spec/replicas", set), "2");
}

TEST_F(SimulatedOperator, AfterALostReplyTheReplicaSetsAreReadAgain) {
  for (const auto& object : rolloutObjects(key, 2, kCanary)) create(object);
  start();
  cluster.controller.setRunning(false);
  const auto listsWhileScalingTo = [&](int replicas) {
    requests.clear();
    cluster.patch("rollouts", key, {{"spec", {{"replicas", replicas}}}});
    clock.advance(1s);
    return countRequests("replicasets?");
  };
  link->faults.lostReplyRate = 1;
  EXPECT_EQ(listsWhileScalingTo(3), 0);
  link->faults.lostReplyRate = 0;
  EXPECT_EQ(listsWhileScalingTo(4), 1);
  EXPECT_EQ(listsWhileScalingTo(5), 0);
}

TEST_F(SimulatedOperator, ASidecarWritesOnceAndSaysToWhomItYields) {
  for (const auto& object : rolloutObjects(key, 2, kCanary)) create(object);
  start();
  cluster.controller.setRunning(false);
  std::vector<std::string> events;
  const k8s::Handle observing = cluster.server.store.observe([&](const sim::Change& change) {
    if (change.after && change.after->plural == "events")
      events.push_back(at(change.after->value, "/message"));
  });
  cluster.patch("rollouts", key, yaml("spec: {replicas: 5}"));
  clock.advance(1s);
  const std::string set = "web-" + read("rollouts", "/status/stableRS");
  cluster.patch(
      "replicasets", {.ns = "shop", .name = set},
      yaml("{spec: {replicas: 2}, metadata: {annotations: {rollout.argoproj.io/desired-replicas: '2'}}}"),
      "rival");
  clock.advance(1min);
  EXPECT_EQ(read("replicasets", "/spec/replicas", set), "2");
  EXPECT_THAT(events, Contains(HasSubstr("rival overwrote the size")).Times(1));
}

TEST_F(SimulatedOperator, StatusFollowsTheCauseOfAnError) {
  create(deploymentObject(key, 2));
  create(autoscalerObject("Autoscaler", key, "Deployment", "maxReplicas: 4"));
  std::string cause;
  link->intercept = [&](const k8s::Request& request) {
    return request.path.starts_with("/apis/metrics")
               ? std::optional(k8s::Response{.status = 503, .body = cause})
               : std::nullopt;
  };
  start();
  for (const char* next : {"no endpoints", "certificate expired"}) {
    cause = next;
    clock.advance(20s);
    EXPECT_THAT(read("autoscalers", "/status/conditions/1/message"), HasSubstr(cause));
  }
}

// With 20 pods counted as just added, "1 pod in 10 minutes" would allow none.
TEST_F(SimulatedOperator, AScaleThatCouldNotBeReadWasNotZero) {
  create(autoscalerObject("Autoscaler", key, "Deployment",
                          "maxReplicas: 30, dryRun: true, behavior: {scaleUp: {policies: [{type: Pods, "
                          "value: 1, periodSeconds: 600}]}}"));
  cpu = 160;
  start();
  clock.advance(20s);
  EXPECT_EQ(read("autoscalers", "/status/conditions/0/reason"), "FailedGetScale");
  create(deploymentObject(key, 20));
  clock.advance(1min);
  EXPECT_EQ(read("autoscalers", "/status/desiredReplicas"), "21");
}

TEST_F(SimulatedOperator, StandaloneIsDegradedWhileItsNewReplicaSetIsRefused) {
  cluster.controller.setRunning(false);
  for (const auto& object : rolloutObjects(key, 4, kCanary)) create(object);
  start(rollout::Mode::Standalone);
  clock.advance(10s);
  const std::string stable = "web-" + read("rollouts", "/status/stableRS");
  link->intercept = [](const k8s::Request& request) {
    const bool creates = request.method == k8s::Method::Post && request.path.ends_with("/replicasets");
    return creates ? std::optional(k8s::Response{.status = 403, .body = "exceeded quota"}) : std::nullopt;
  };
  cluster.deploy(key, "next");
  cluster.patch("rollouts", key, yaml("spec: {replicas: 6}"));
  clock.advance(1min);
  EXPECT_EQ(read("rollouts", "/status/phase"), "Degraded");
  EXPECT_THAT(read("rollouts", "/status/message"), HasSubstr("exceeded quota"));
  EXPECT_EQ(read("rollouts", "/status/conditions/1/type"), "ReplicaFailure");
  EXPECT_EQ(replicasOf("replicasets", stable), 6);
  EXPECT_EQ(read("rollouts", "/status/availableReplicas"), "6");
  requests.clear();
  restart();
  clock.advance(1min);
  EXPECT_EQ(countRequests("/status"), 0);
  link->intercept = nullptr;
  clock.advance(1min);
  EXPECT_EQ(read("rollouts", "/status/phase"), "Paused");
  EXPECT_THAT(cluster.server.store.find("rollouts", key)->text(),
              ::testing::Not(HasSubstr("ReplicaFailure")));
}

TEST_F(SimulatedOperator, ARefusalThatIsWordedAnewEachTimeStillBacksOff) {
  cluster.controller.setRunning(false);
  for (const auto& object : rolloutObjects(key, 4, kCanary)) create(object);
  int refusals = 0;
  link->intercept = [&](const k8s::Request& request) {
    const bool creates = request.method == k8s::Method::Post && request.path.ends_with("/replicasets");
    return creates
               ? std::optional(k8s::Response{.status = 403, .body = fmt::format("request {}", ++refusals)})
               : std::nullopt;
  };
  start(rollout::Mode::Standalone);
  clock.advance(2min);
  EXPECT_EQ(read("rollouts", "/status/phase"), "Degraded");
  EXPECT_LT(refusals, 40);
}

TEST_F(SimulatedOperator, ReplacingTheActiveServiceIsNoPromotion) {
  cluster.controller.setRunning(false);
  const std::vector<boost::json::value> objects = rolloutObjects(key, 3, kBlueGreen);
  for (const auto& object : objects) create(object);
  start(rollout::Mode::Standalone);
  clock.advance(10s);
  const std::string stable = read("rollouts", "/status/stableRS");
  cluster.deploy(key, "next");
  clock.advance(10s);
  for (const bool paused : {false, true}) {
    cluster.patch("rollouts", key, {{"spec", {{"paused", paused}}}});
    requests.clear();
    cluster.pods.crash({.ns = "shop", .name = "web-" + stable}, 1);
    cluster.server.store.erase(cluster.server.store.find("services", {.ns = "shop", .name = "web-main"}), {});
    create(objects[0]);
    clock.advance(100ms);
    EXPECT_EQ(read("services", "/spec/selector/rollouts-pod-template-hash", "web-main"), stable);
    clock.advance(1min);
    EXPECT_EQ(read("rollouts", "/status/phase"), "Paused");
    EXPECT_EQ(countRequests("PATCH /apis/apps/v1/namespaces/shop/replicasets"), 0);
  }
}

}  // namespace
}  // namespace rollscale::testing
