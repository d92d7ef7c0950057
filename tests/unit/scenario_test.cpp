#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "simulator/scenario/chance.h"
#include "tests/support/client.h"
#include "tests/support/manifests.h"
#include "tests/support/scenes.h"

// The modelled world, checked by arithmetic.
namespace rollscale::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

// A Deployment of four pods that no policy can change, each at 60% of its request.
Scene fixedScene(const std::string& more) {
  return {.policy = "minReplicas: 4, maxReplicas: 4",
          .replicas = 4,
          .load = "200",
          .pods = "idleCpu: 10m, cpuPerRequest: 1m",
          .more = more,
          .deployAt = ""};
}

TEST(Scenarios, ChanceIsLogNormal) {
  constexpr int kDraws = 20000;
  double sum = 0;
  double squares = 0;
  for (std::uint64_t draw = 0; draw < kDraws; ++draw) {
    const double logarithm = std::log(sim::Chance(7).of(draw).logNormal(0.2));
    sum += logarithm;
    squares += logarithm * logarithm;
  }
  EXPECT_NEAR(sum / kDraws, 0, 0.005);
  EXPECT_NEAR(std::sqrt(squares / kDraws), 0.2, 0.005);
}

TEST(Scenarios, TheSeedFixesAllRandomness) {
  const auto storyOf = [](int seed) {
    Scene scene = fixedScene(fmt::format("seed: {}", seed));
    scene.policy = "maxReplicas: 20, " + utilizationYaml("cpu", 60);
    scene.pods += ", noise: 0.3, skew: 0.2";
    return story(playStock(scene));
  };
  EXPECT_EQ(storyOf(1), storyOf(1));
  EXPECT_NE(storyOf(1), storyOf(2));
}

TEST(Scenarios, OverloadIsOfTheTrueLoadAndOnlyCountsFromMeasureFrom) {
  Scene scene = fixedScene("overloadAt: 61");
  scene.pods += ", noise: 0.5, skew: 0.5, warmUpCpu: 500m, warmUp: 1h";
  EXPECT_EQ(playOurs(scene).summary.overloaded, 0s);
  scene.more = "overloadAt: 59.5%, measureFrom: 12m, start: 2027-11-26T08:00";
  const sim::Summary summary = playOurs(scene).summary;
  EXPECT_EQ(summary.overloaded, 18min);
  EXPECT_NEAR(summary.podHours, 4 * 0.3, 1e-6);
}

// The pods started 10:30 before the scenario, so half of 80m is left at its start, and 100% asks for 5 at
// 80%.
TEST(Scenarios, WarmUpFadesEvenly) {
  Scene scene = fixedScene("");
  scene.policy = "maxReplicas: 5";
  scene.pods += ", warmUpCpu: 81m, warmUp: 21m";
  EXPECT_THAT(story(playStock(scene)), HasSubstr("4 -> 5  cpu is 101%"));
}

TEST(Scenarios, ARollingUpdateStaysWithinSurgeAndUnavailability) {
  Scene scene = fixedScene("");
  scene.policy = "maxReplicas: 40, " + utilizationYaml("cpu", 50);
  scene.replicas = 10;
  scene.load = "400";
  scene.deployAt = "1m";
  const sim::Outcome outcome = playOurs(scene);
  EXPECT_EQ(outcome.summary.peakPods, 13);
  for (const sim::Frame& frame : outcome.frames) {
    Count ready = 0;
    for (const sim::GroupFrame& group : frame.groups) ready += group.ready;
    EXPECT_GE(ready, 8);
    EXPECT_EQ(frame.replicas, 10);
  }
  ASSERT_EQ(outcome.frames.back().groups.size(), 1);
  EXPECT_NE(outcome.frames.back().groups[0].name, outcome.frames[0].groups[0].name);
}

TEST(Scenarios, APolicysFiguresDoNotDependOnItsPlace) {
  const Folder folder;
  const k8s::Key key{.ns = "shop", .name = "web"};
  const auto policy = [&](const std::string& resource) {
    boost::json::value object =
        autoscalerObject("Autoscaler", key, "Deployment", "maxReplicas: 2, " + utilizationYaml(resource, 80));
    object.at("metadata").at("name") = resource;
    return object;
  };
  for (const auto& [first, second] : {std::pair("memory", "cpu"), {"cpu", "memory"}}) {
    folder.write("app.yaml", (std::ostringstream()
                              << boost::json::array{deploymentObject(key, 2), policy(first), policy(second)})
                                 .str());
    const boost::json::value answer =
        yaml(runRollscale(
                 {"simulate", "-ojson",
                  folder.write("s.yaml",
                               "{apiVersion: rollscale.dev/v1alpha1, kind: Scenario, manifests: [app.yaml], "
                               "duration: 5m, load: 600, pods: {cpuPerRequest: 1m, memory: 40Mi}}")})
                 .out);
    EXPECT_EQ(at(answer, "/policies/0/summary/overloadedSeconds"), "300");
    EXPECT_EQ(at(answer, "/policies/1/summary/overloadedSeconds"), "300");
  }
}

TEST(Scenarios, ADayIs24Hours) {
  Scene scene = fixedScene("measureFrom: 1d12h");
  scene.duration = "7d";
  EXPECT_EQ(scenarioOf(scene).duration, 168h);
  EXPECT_EQ(scenarioOf(scene).measureFrom, 36h);
}

TEST(Scenarios, AnOutageLastsWhileAnyEventCoversIt) {
  Scene scene = fixedScene("");
  scene.policy = "maxReplicas: 20";
  scene.load = "[{at: 0s, requests: 280}, {at: 4m, requests: 600}]";
  scene.deployAt = "29m";
  scene.events = "{at: 1m, do: metricsOutage, for: 5m}, {at: 3m, do: metricsOutage, for: 15m}";
  const sim::Outcome outcome = playOurs(scene);
  EXPECT_EQ(frameAt(outcome, 17min).replicas, 4);
  EXPECT_GT(frameAt(outcome, 19min).replicas, 4);
}

TEST(Scenarios, AWorkloadRefMustBeAmongTheManifests) {
  const Folder folder;
  const k8s::Key key{.ns = "shop", .name = "web"};
  boost::json::value rollout = rolloutObjects(key, 2, kCanary).back();
  rollout.at("spec").as_object().erase("template");
  rollout.at("spec").as_object()["workloadRef"] =
      yaml("{apiVersion: apps/v1, kind: Deployment, name: source}");
  folder.write("app.yaml", (std::ostringstream()
                            << boost::json::array{rollout, autoscalerObject("Autoscaler", key, "Rollout",
                                                                            "maxReplicas: 4")})
                               .str());
  const Result result = runRollscale(
      {"simulate", folder.write("s.yaml",
                                "{apiVersion: rollscale.dev/v1alpha1, kind: Scenario, manifests: [app.yaml], "
                                "duration: 5m, load: 9, pods: {cpuPerRequest: 1m}}")});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("Deployment source, is not among the manifests"));
}

TEST(Scenarios, BadFieldsAreNamed) {
  for (const auto& [fields, cause] : {std::pair("overloadAt: 0.8", "overloadAt: must be a percentage"),
                                      {"measureFrom: 30m", "measureFrom: must be before"},
                                      {"start: Monday", "start: expected a date and time"},
                                      {"seed: -1", "seed: expected a whole number"}}) {
    const Scene bad = fixedScene(fields);
    EXPECT_THAT([&] { scenarioOf(bad); }, ::testing::ThrowsMessage<k8s::InputError>(HasSubstr(cause)));
  }
  Scene scene = fixedScene("");
  scene.pods = "noise: 15";
  EXPECT_THAT([&] { scenarioOf(scene); },
              ::testing::ThrowsMessage<k8s::InputError>(HasSubstr("a spread of 15% is 0.15")));
}

}  // namespace
}  // namespace rollscale::testing
