#include "tests/unit/simulated_operator.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

class Isolation : public SimulatedOperator {
 protected:
  void createScaled(const k8s::Key& each, const std::string& spec = "maxReplicas: 4") {
    create(deploymentObject(each, 2));
    create(autoscalerObject("Autoscaler", each, "Deployment", spec));
  }

  void slowDown(const std::string& method, const std::string& part, Duration delay) {
    link->delayOf = [=](const k8s::Request& request) {
      return nameOf(request.method) == method && request.path.find(part) != std::string::npos ? delay
                                                                                              : Duration();
    };
  }
};

// So many namespaces share one query.
TEST_F(Isolation, AnInvalidSelectorFailsOnlyItsOwnAutoscaler) {
  for (int team = 0; team < 30; ++team) createScaled({.ns = fmt::format("team{}", team), .name = "web"});
  for (const auto& object : rolloutObjects(key, 2, kCanary)) create(object);
  cluster.patch("rollouts", key, yaml("spec: {selector: {matchLabels: {app: feature/login}}}"));
  create(autoscalerObject("Autoscaler", key, "Rollout", "maxReplicas: 4"));
  cpu = 160;
  start();
  for (int team = 0; team < 30; ++team)
    EXPECT_EQ(replicasOf("deployments", "web", fmt::format("team{}", team)), 4);
  EXPECT_THAT(read("autoscalers", "/status/reason"),
              HasSubstr(R"("feature/login" is not a valid label value)"));
}

TEST_F(Isolation, ABatchThatIsRefusedIsAskedApart) {
  for (const char* name : {"web", "odd"}) createScaled({.ns = "shop", .name = name});
  link->intercept = [](const k8s::Request& request) {
    const bool refused =
        request.path.starts_with("/apis/metrics") && request.path.find("odd") != std::string::npos;
    return refused ? std::optional(k8s::Response{.status = 400, .body = "bad selector"}) : std::nullopt;
  };
  cpu = 160;
  start();
  EXPECT_EQ(replicasOf("deployments"), 4);
  EXPECT_THAT(read("autoscalers", "/status/reason", "odd"), HasSubstr("bad selector"));
}

TEST_F(Isolation, EveryAutoscalerOnASlowAdapterIsServed) {
  const auto queueOf = [](const std::string& name) {
    return fmt::format(
        "maxReplicas: 9, metrics: [{{type: External, external: {{metric: {{name: jobs, selector: "
        "{{matchLabels: {{queue: {}}}}}}}, "
        "target: {{type: AverageValue, averageValue: 1}}}}}}]",
        name);
  };
  for (int index = 100; index < 300; ++index) {
    const std::string name = fmt::format("web{}", index);
    createScaled({.ns = "shop", .name = name}, queueOf(name));
  }
  createScaled({.ns = "zoo", .name = "web"}, queueOf("web"));
  stamp = [this] {
    cluster.server.metrics.external = {
        {.metric = "jobs",
         .item = {.json = sim::metricValueJson({}, "jobs", cpu * 1000, k8s::formatTime(clock.now()))}}};
    return clock.now();
  };
  // The second takes 50 s for one round, which is more than a pass will wait.
  for (const auto& [delay, need, within] : {std::tuple(500ms, 3, 10s), std::tuple(3000ms, 4, 120s)}) {
    slowDown("GET", "/external.metrics", delay);
    cpu = need;
    if (!rollscale) {
      start();
      clock.advance(500ms);
      EXPECT_EQ(replicasOf("deployments", "web", "zoo"), need) << "another namespace takes its turn at once";
    }
    clock.advance(within);
    for (int index = 100; index < 300; ++index)
      ASSERT_EQ(replicasOf("deployments", fmt::format("web{}", index)), need) << index;
  }
}

TEST_F(Isolation, ASlowWebhookInSomeNamespacesDelaysNoOther) {
  cluster.controller.setRunning(false);
  for (int index = 0; index < 120; ++index) {
    const k8s::Key slow{.ns = fmt::format("slow{}", index % 2), .name = fmt::format("web{}", index)};
    for (const auto& object : rolloutObjects(slow, 2, kCanary)) create(object);
    create(autoscalerObject("Autoscaler", slow, "Rollout", "maxReplicas: 4"));
  }
  for (const auto& object : rolloutObjects(key, 2, kCanary)) create(object);
  create(autoscalerObject("Autoscaler", key, "Rollout", "maxReplicas: 4"));
  start(rollout::Mode::Standalone);
  clock.advance(1min);
  slowDown("PATCH", "/namespaces/slow", 9s);
  for (const auto& [each, rollout] : sim::ObjectStore::Objects(cluster.server.store.all("rollouts"))) {
    if (each != key) cluster.patch("rollouts", each, yaml("spec: {replicas: 9}"));
  }
  clock.advance(2s);
  cluster.patch("autoscalers", key, yaml("spec: {minReplicas: 4}"));
  clock.advance(100ms);
  EXPECT_EQ(replicasOf("replicasets", "web-" + read("rollouts", "/status/stableRS")), 4);
  EXPECT_EQ(read("autoscalers", "/status/desiredReplicas"), "4");
  cluster.deploy(key, "next");
  clock.advance(6s);
  EXPECT_EQ(read("rollouts", "/status/phase"), "Paused");
}

TEST_F(Isolation, ARelistStopsShrinkingButNotGrowth) {
  for (const auto& object : rolloutObjects(key, 2, kCanary)) create(object);
  create(autoscalerObject("Autoscaler", key, "Rollout",
                          "maxReplicas: 4, behavior: {scaleDown: {stabilizationWindowSeconds: 0}}"));
  start();
  clock.advance(30s);
  slowDown("GET", "limit=100", 59s);
  link->cutWatches();
  cluster.createService({.ns = "shop", .name = "unseen"});
  cluster.server.store.compact();
  cpu = 160;
  clock.advance(20s);
  ASSERT_FALSE(rollscale->readiness().live);
  EXPECT_EQ(replicasOf("rollouts"), 4);
  cpu = 10;
  clock.advance(35s);
  EXPECT_EQ(replicasOf("rollouts"), 4);
  EXPECT_THAT(read("autoscalers", "/status/reason"), HasSubstr("a cache is being listed again"));
  clock.advance(30s);
  EXPECT_EQ(replicasOf("rollouts"), 1);
}

}  // namespace
}  // namespace rollscale::testing
