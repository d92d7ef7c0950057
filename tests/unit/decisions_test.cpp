#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/client.h"
#include "tests/support/dump.h"
#include "tests/support/manifests.h"

// Single decisions in which the HPA, or a simple reading of a Rollout, goes plainly wrong.
namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* kExact = "calculation: Kubernetes";
constexpr const char* kUnready =
    "phase: Running, startTime: '2030-01-01T11:57:00Z', conditions: [{type: Ready, status: 'False', "
    "lastTransitionTime: '2030-01-01T11:58:30Z'}]";
constexpr const char* kUnschedulable = "phase: Pending, conditions: [{type: PodScheduled, status: 'False'}]";

std::string jobsYaml(const std::string& target) {
  return "metrics: [{type: External, external: {metric: {name: jobs}, target: {" + target + "}}}]";
}

Dump deploymentOf(Count replicas, const std::string& spec) {
  return Dump().autoscaler("Deployment", spec).deployment(replicas);
}

Dump routedCanary(Count replicas, const std::string& steps, int stable, int canary,
                  const std::string& more = "") {
  return Dump().autoscaler("Rollout").canary(
      replicas, "trafficRouting: {smi: {}}, steps: [" + steps + ", {pause: {}}]",
      fmt::format(
          "currentStepIndex: {}, canary: {{weights: {{stable: {{weight: {}}}, canary: {{weight: {}}}, {}}}}}",
          std::ranges::count(steps, ',') + 1, stable, canary, more));
}

TEST(Decisions, AHoldOnTheActiveReplicaSetStopsThePreviewToo) {
  Dump dump;
  for (const auto& object : rolloutObjects({.ns = "shop", .name = "web"}, 5, kBlueGreen)) {
    boost::json::value edited = object;
    if (at(object, "/metadata/name") == "web-main")
      edited.at("spec").at("selector").as_object()["rollouts-pod-template-hash"] = "old";
    if (at(object, "/kind") == "Rollout")
      edited.as_object()["status"] = yaml("{stableRS: old, currentPodHash: new}");
    const std::string text = boost::json::serialize(edited);
    dump.add(text.substr(1, text.size() - 2));
  }
  for (const auto& [hash, revision, held] : {std::tuple("old", 1, true), std::tuple("new", 2, false)}) {
    dump.add(
        fmt::format("apiVersion: apps/v1, kind: ReplicaSet, metadata: {{namespace: shop, name: web-{0}, "
                    "labels: {{app: web, rollouts-pod-template-hash: {0}}}, "
                    "ownerReferences: [{{kind: Rollout, name: web, controller: true}}], annotations: "
                    "{{rollscale.dev/hold: '{2}', "
                    "rollout.argoproj.io/revision: '{1}', rollout.argoproj.io/desired-replicas: '2'}}}}, "
                    "spec: {{replicas: 2, template: {3}}}",
                    hash, revision, held, podTemplateYaml("web", held ? "app:0" : "app:1")));
  }
  for (const char* index : {"0", "1"}) {
    EXPECT_EQ(dump.explain(fmt::format("/rollouts/0/replicaSets/{}/sidecarWithholds", index)),
              "ReplicaSet web-old has the annotation rollscale.dev/hold");
  }
}

TEST(Decisions, UnreadyPodsStopAShrinkAndUnschedulableOnesDoNot) {
  const auto light = [](const std::string& spec, Count others, const std::string& status) {
    return deploymentOf(8, spec)
        .pods({.count = 8 - others, .cpu = "6m"})
        .pods({.count = others, .cpu = status == kUnready ? "150m" : "", .status = status})
        .externalMetric("10", "12:00")
        .desired();
  };
  EXPECT_EQ(light("", 2, kUnready), 8);
  EXPECT_EQ(light(jobsYaml("type: AverageValue, averageValue: 10"), 2, kUnready), 8);
  EXPECT_EQ(light("", 2, "phase: Pending, conditions: [{type: PodScheduled, status: 'True'}]"), 8);
  EXPECT_EQ(light("", 1, kUnready), 1);
  EXPECT_EQ(light("", 5, kUnschedulable), 1);
  EXPECT_EQ(light(kExact, 2, kUnready), 1);
  EXPECT_LT(routedCanary(8, "{setWeight: 10}", 90, 10)
                .replicaSet("Rollout", "web", "old", 8)
                .pods({.count = 3, .cpu = "5m"})
                .pods({.count = 5, .status = kUnschedulable})
                .replicaSet("Rollout", "web", "new", 1)
                .pods({.cpu = "3m"})
                .desired(),
            3);
}

TEST(Decisions, PodsThatHaveEndedAreNoPartOfIt) {
  const auto busy = [](const std::string& spec, const std::string& request) {
    return deploymentOf(4, spec)
        .pods({.count = 4, .cpu = "120m"})
        .pods({.count = 4, .status = "phase: Succeeded", .request = request})
        .desired();
  };
  EXPECT_EQ(busy("", "100m"), 8);
  EXPECT_EQ(busy("", ""), 8);
  EXPECT_EQ(busy(kExact, "100m"), 4);
}

TEST(Decisions, AValueTargetDoesNotMultiplyTerminatingPods) {
  const auto draining = [](const std::string& spec) {
    return deploymentOf(2, jobsYaml("type: Value, value: 100") + ", " + spec)
        .pods({.count = 2})
        .pods({.count = 8, .metadata = "deletionTimestamp: '2030-01-01T12:30:00Z'"})
        .externalMetric("50", "12:00")
        .desired();
  };
  EXPECT_EQ(draining(""), 1);
  EXPECT_EQ(draining(kExact), 5);
}

TEST(Decisions, UtilizationIsOfTheRequestThatWasGranted) {
  const auto resized = [](const std::string& spec) {
    return deploymentOf(4, spec)
        .pods({.count = 4,
               .cpu = "450m",
               .status = Dump::Pods().status +
                         ", containerStatuses: [{name: app, resources: {requests: {cpu: 500m}}}]",
               .request = "2"})
        .desired();
  };
  EXPECT_EQ(resized(""), 6);
  EXPECT_EQ(resized(kExact), 2);
}

TEST(Decisions, AMetricThatLagsIsUsedUnlessItIsAncientOrFromTheFuture) {
  for (const auto& [time, desired] : {std::pair("11:55", 4), {"11:50", 4}, {"11:30", 2}, {"12:10", 2}}) {
    EXPECT_EQ(deploymentOf(2, jobsYaml("type: AverageValue, averageValue: 100"))
                  .pods({.count = 2})
                  .externalMetric("400", time)
                  .desired(),
              desired)
        << time;
  }
}

TEST(Decisions, APodCountsOnlyIfItsReplicaSetIsTheTargets) {
  for (const auto& [kind, name] :
       {std::pair("Deployment", "web-api"), {"Deployment", "web"}, {"Rollout", "web-api"}}) {
    EXPECT_EQ(Dump()
                  .autoscaler("Rollout")
                  .canary(2, "", "")
                  .replicaSet("Rollout", "web", "old", 2)
                  .pods({.count = 2, .cpu = "60m"})
                  .replicaSet(kind, name, "other", 2)
                  .pods({.count = 2, .cpu = "200m"})
                  .desired(),
              2)
        << kind << name;
  }
  EXPECT_EQ(deploymentOf(2, "")
                .replicaSet("Deployment", "web", "a", 2)
                .pods({.count = 2, .cpu = "60m"})
                .replicaSet("Rollout", "web", "b", 2)
                .pods({.count = 2, .cpu = "200m"})
                .desired(),
            2);
}

// Four pods were at the target. Six share the same load, of which 9m each is idle cost.
TEST(Decisions, ADeploymentsSurgePodsAreNotDemand) {
  for (const char* resource : {"cpu", "memory"}) {
    const auto surging = [&](const std::string& spec) {
      return deploymentOf(4, utilizationYaml(resource, 60) + ", " + spec)
          .replicaSet("Deployment", "web", "a", 4)
          .pods({.count = 4, .cpu = "43m"})
          .replicaSet("Deployment", "web", "b", 2)
          .pods({.count = 2, .cpu = "43m"})
          .desired();
    };
    EXPECT_EQ(surging(""), 4) << resource;
  }
}

TEST(Decisions, WeightsOutOfRangeMeanAllAndNone) {
  const Dump dump = routedCanary(2, "{setWeight: 100}", -100, 200)
                        .replicaSet("Rollout", "web", "old", 2)
                        .pods({.count = 2, .cpu = "5m"})
                        .replicaSet("Rollout", "web", "new", 2)
                        .pods({.count = 2, .cpu = "150m"});
  EXPECT_EQ(dump.explain("/autoscalers/0/metrics/0/revisions/1/trafficShare"), "1");
  EXPECT_EQ(dump.desired(), 4);
}

// Stable is at half the target in each of these, and would shrink if it were taken to have all the traffic.
TEST(Decisions, TrafficThatStableMayGetBackKeepsItsPods) {
  const auto withStable = [](Dump dump) {
    return dump.replicaSet("Rollout", "web", "old", 4).pods({.count = 4, .cpu = "30m"});
  };
  EXPECT_LT(withStable(routedCanary(4, "{setWeight: 0}", 100, 0)).desired(), 4);
  const Dump unverified = withStable(routedCanary(4, "{setWeight: 0}", 100, 0, "verified: false"));
  EXPECT_EQ(unverified.desired(), 4);
  EXPECT_THAT(unverified.explain(), HasSubstr("until the router's weights are verified"));
  EXPECT_EQ(withStable(routedCanary(4, "{setWeight: 0}", 50, 0, "additional: [{weight: 50}]")).desired(), 4);
  EXPECT_EQ(
      withStable(Dump().autoscaler("Rollout").canary(
                     4, "trafficRouting: {}, steps: [{setWeight: 100}, {pause: {}}]", "currentStepIndex: 1"))
          .replicaSet("Rollout", "web", "new", 4)
          .pods({.count = 4, .cpu = "30m"})
          .desired(),
      4);
}

TEST(Decisions, AnUndersizedCanaryGrowsOrIsNamed) {
  const auto crowded = [](const std::string& scale) {
    return routedCanary(5, "{setCanaryScale: {" + scale + "}}, {setWeight: 60}", 40, 60)
        .replicaSet("Rollout", "web", "old", 5)
        .pods({.count = 5, .cpu = "24m"})
        .replicaSet("Rollout", "web", "new", 1)
        .pods({.cpu = "180m"});
  };
  EXPECT_EQ(crowded("weight: 20").desired(), 10);
  EXPECT_EQ(crowded("replicas: 1").desired(), 5);
  EXPECT_THAT(crowded("replicas: 1").explain(), HasSubstr("web-new is over target, but its size is pinned"));
}

TEST(Decisions, TheTotalStaysWithinWhatThePoolsCanHold) {
  const Dump full =
      deploymentOf(3, "pools: [{name: a, maxReplicas: 3}, {name: b, targetName: spot, maxReplicas: 2}]")
          .pods({.count = 3, .cpu = "240m"})
          .deployment(2, "spot")
          .pods({.count = 2, .cpu = "240m"});
  EXPECT_EQ(full.desired(), 5);
  EXPECT_EQ(full.explain("/autoscalers/0/conditions/2/message"), "the pools' bounds make maxReplicas 5");
}

}  // namespace
}  // namespace rollscale::testing
