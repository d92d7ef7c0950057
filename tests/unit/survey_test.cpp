#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/manifests/files.h"
#include "tests/support/client.h"
#include "tests/support/manifests.h"
#include "tests/support/scenes.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Surveys : public ::testing::Test {
 protected:
  void add(const boost::json::value& object) { dump += boost::json::serialize(object) + "\n---\n"; }
  // A Deployment if it has no strategy.
  void addWorkload(const std::string& name, Count replicas, const std::string& strategy) {
    const k8s::Key key{.ns = "shop", .name = name};
    add(strategy.empty() ? deploymentObject(key, replicas) : rolloutObjects(key, replicas, strategy).back());
  }
  void addHpa(const std::string& name, const std::string& kind, const std::string& bounds,
              const std::string& reportedCpu = "") {
    boost::json::value hpa = autoscalerObject("HorizontalPodAutoscaler", {.ns = "shop", .name = name}, kind,
                                              bounds + ", " + utilizationYaml("cpu", 60));
    if (!reportedCpu.empty())
      hpa.as_object()["status"] =
          yaml("currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: " +
               reportedCpu + "}}}]");
    add(hpa);
  }
  Result survey(Arguments more = {}) {
    more.insert(more.begin(), {"survey", "-f", folder.write("dump.yaml", dump)});
    return runRollscale(more);
  }
  boost::json::value rows() { return yaml(survey({"-o", "json"}).out).at("workloads"); }

  Folder folder;
  std::string dump;
};

TEST_F(Surveys, RankAWorkloadThatTheHpaInflatesAboveThoseThatCannotGain) {
  addWorkload("a-resting", 6, canaryYaml(kRouted, {10, 50}, 3));
  addHpa("a-resting", "Rollout", "minReplicas: 6, maxReplicas: 30", "0");
  addWorkload("b-fixed", 3, "");
  addHpa("b-fixed", "Deployment", "minReplicas: 3, maxReplicas: 3");
  addHpa("c-absent", "Rollout", "maxReplicas: 3");
  addWorkload("d-routed", 8, canaryYaml(kRouted, {5, 25, 50}, 4));
  addHpa("d-routed", "Rollout", "minReplicas: 2, maxReplicas: 60", "58");
  const boost::json::value all = rows();
  EXPECT_EQ(at(all, "/0/name") + " " + at(all, "/0/verdict"), "d-routed Gain");
  EXPECT_EQ(at(all, "/0/usage/0/source"), "HpaStatus");
  EXPECT_EQ(at(all, "/1/name") + " " + at(all, "/1/verdict"), "a-resting NoGain");
  EXPECT_EQ(at(all, "/1/reason"), "it stays at minReplicas under both");
  EXPECT_EQ(at(all, "/2/reason"), "its bounds leave only one count");
  EXPECT_EQ(at(all, "/3/name") + " " + at(all, "/3/verdict"), "c-absent Unknown");
  EXPECT_THAT(survey().out, HasSubstr("no gain: its bounds leave only one count"));
}

TEST_F(Surveys, ARowsScenarioGivesItsFiguresInSimulate) {
  addWorkload("web", 3, kBlueGreen);
  addHpa("web", "Rollout", "maxReplicas: 20");
  const boost::json::value row = rows().at(0);
  EXPECT_EQ(at(row, "/assumptions/0"), "cpu is at its target");
  const std::string scenario = folder.write("web.scenario.yaml", survey({"--scenario", "rising"}).out);
  const boost::json::value played = yaml(runRollscale({"simulate", scenario, "-o", "json"}).out);
  for (const auto& [policy, side] : {std::pair(0, "hpa"), {1, "rollscale"}}) {
    for (const char* figure : {"podHours", "overloadedSeconds"}) {
      EXPECT_EQ(at(played, fmt::format("/policies/{}/summary/{}", policy, figure)),
                at(row, fmt::format("/cases/2/{}/{}", side, figure)));
    }
  }
  // Twice the load needs more than 5 pods, and the release has ended by itself.
  EXPECT_GE(std::stoi(at(played, "/policies/1/summary/finalReplicas")), 6);
  EXPECT_THAT(at(played, "/policies/1/timeline"), HasSubstr("deploy"));
}

TEST_F(Surveys, MeasurePodsWhereThereAreSamples) {
  addWorkload("web", 3, kCanary);
  addHpa("web", "Rollout", "maxReplicas: 20", "10");
  for (const int cpu : {80, 90, 100}) {
    add(yaml(fmt::format(
        "{{apiVersion: v1, kind: Pod, metadata: {{namespace: shop, name: web-{}, labels: {{app: web}}}}, "
        "spec: "
        "{{containers: [{{name: app, resources: {{requests: {{cpu: 200m}}}}}}]}}, status: {{phase: Running, "
        "startTime: '2020-01-01T09:00:00Z', conditions: [{{type: Ready, status: 'True', lastTransitionTime: "
        "'2020-01-01T09:00:42Z'}}]}}}}",
        cpu)));
    add(yaml(
        fmt::format("{{apiVersion: metrics.k8s.io/v1beta1, kind: PodMetrics, metadata: {{namespace: shop, "
                    "name: web-{0}}}, "
                    "timestamp: '2020-01-02T09:00:00Z', containers: [{{name: app, usage: {{cpu: {0}m}}}}]}}",
                    cpu)));
  }
  // The mean is 90m, of a target of 120m. A tenth of that target is idle, and 100 requests cost the rest.
  const boost::json::value pods = yaml(survey({"--scenario", "steady"}).out).at("pods");
  EXPECT_EQ(at(pods, "/startUp"), "42s");
  EXPECT_EQ(at(pods, "/idleCpu"), "12000000n");
  EXPECT_EQ(at(pods, "/cpuPerRequest"), "780000n");
}

TEST_F(Surveys, CountAScaledObjectOnceWithOrWithoutItsHpa) {
  for (const char* name : {"alone", "paired"}) {
    addWorkload(name, 2, "");
    add(yaml(fmt::format(
        "{{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {{namespace: shop, name: {0}}}, spec: "
        "{{scaleTargetRef: {{name: {0}}}, triggers: [{{type: kafka}}], advanced: "
        "{{horizontalPodAutoscalerConfig: {{name: {0}}}}}}}}}",
        name)));
  }
  addHpa("paired", "Deployment", "maxReplicas: 9");
  const boost::json::value all = rows();
  ASSERT_EQ(all.as_array().size(), 2);
  for (const boost::json::value& row : all.as_array()) {
    EXPECT_EQ(at(row, "/scaledBy"), "ScaledObject " + at(row, "/name"));
    EXPECT_EQ(at(row, "/usage/0/metric"), at(row, "/name") == "alone" ? "external metric kafka" : "cpu");
  }
}

TEST_F(Surveys, DoNotPlayWhatNoOneHpaScales) {
  addWorkload("paused", 2, "");
  add(
      yaml("{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {namespace: shop, name: paused, "
           "annotations: "
           "{autoscaling.keda.sh/paused: 'true'}}, spec: {scaleTargetRef: {name: paused}, triggers: [{type: "
           "kafka}]}}"));
  addWorkload("web", 2, "");
  addHpa("web", "Deployment", "maxReplicas: 9");
  boost::json::value second = autoscalerObject("HorizontalPodAutoscaler", {.ns = "shop", .name = "web"},
                                               "Deployment", "maxReplicas: 5");
  second.at("metadata").at("name") = "web2";
  add(second);
  const boost::json::value all = rows();
  ASSERT_EQ(all.as_array().size(), 2);
  EXPECT_EQ(at(all, "/0/reason"), "its ScaledObject is paused");
  EXPECT_THAT(at(all, "/1/reason"), HasSubstr("both scale it"));
}

TEST_F(Surveys, KeepNamesAsTextAndRefuseWhatTheyCannotDo) {
  addWorkload("web", 2, "");
  EXPECT_THAT(survey().err, HasSubstr("found no HorizontalPodAutoscaler or ScaledObject"));
  addHpa("'<b>'", "StatefulSet", "maxReplicas: 9");
  addHpa("other", "StatefulSet", "maxReplicas: 9");
  EXPECT_EQ(survey({"--report", folder / "page.html"}).status, 0);
  EXPECT_THAT(k8s::readFile(folder / "page.html"), HasSubstr("shop/&#60;b&#62;"));
  EXPECT_THAT(k8s::readFile(folder / "page.html"), Not(HasSubstr("<b>")));
  EXPECT_THAT(survey({"--scenario", "steady"}).err, HasSubstr("--scenario is for one workload"));
  EXPECT_EQ(survey({"--report", folder / "absent/page.html"}).status, 2);
}

}  // namespace
}  // namespace rollscale::testing
