
#include <fmt/core.h>

#include "reconciler/names.h"
#include "reconciler/operator.h"
#include "simulator/world/simulated_cluster.h"
#include "tests/cluster/cluster_test.h"
#include "tests/cluster/fault_proxy.h"
#include "tests/cluster/promises.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

// With the parameter, the operator is killed after each single write, before it hears the reply.
class Releases : public ClusterTest, public ::testing::WithParamInterface<bool> {
 protected:
  void start() {
    proxy_ = std::make_unique<FaultProxy>(plane().certificate(), plane().config());
    proxy_->tripOnWrite = GetParam();
    kubeconfig_ = plane().kubeconfigFor("{token: " + tokenFor("standalone") + "}", proxy_->url());
    process_ = launchOperator(kubeconfig_, {"--mode=standalone", "-n", ns});
  }

  ::testing::AssertionResult settles(const std::string& phase, const Sizes& wanted) {
    const bool there = eventually([&] {
      if (proxy_->tripped) {
        process_.reset();
        sleepFor(Duration(30));
        proxy_->tripped = false;
        process_ = launchOperator(kubeconfig_, {"--mode=standalone", "-n", ns});
        ++kills_;
      }
      return field("/status/phase") == phase &&
             field("/status/observedGeneration") == field("/metadata/generation") && sizes() == wanted;
    });
    return there ? ::testing::AssertionSuccess()
                 : ::testing::AssertionFailure()
                       << ::testing::PrintToString(sizes()) << field("/status") << process_->log();
  }

  void finish(const std::function<Count(Count)>& promised) {
    process_.reset();
    EXPECT_TRUE(keptAvailable(recorder().since(0, ns), promised));
    EXPECT_EQ(kills_ > 20, GetParam()) << kills_;
  }

  std::string activeHash() {
    return at(admin().get(names::services().object({.ns = ns, .name = "web-main"})),
              "/spec/selector/rollouts-pod-template-hash");
  }

 private:
  std::unique_ptr<FaultProxy> proxy_;
  std::string kubeconfig_;
  std::unique_ptr<Process> process_;
  int kills_ = 0;
};
INSTANTIATE_TEST_SUITE_P(Standalone, Releases, ::testing::Bool(), [](const auto& killed) {
  return killed.param ? "KilledAfterEachWrite" : "Undisturbed";
});

TEST_P(Releases, BlueGreen) {
  start();
  createRollout(3,
                "blueGreen: {activeService: NAME-main, previewService: NAME-next, previewReplicaCount: 1, "
                "autoPromotionEnabled: false, scaleDownDelaySeconds: 2, abortScaleDownDelaySeconds: 1}");
  ASSERT_TRUE(settles("Healthy", {3}));
  const std::string first = activeHash();
  scale(4);
  deploy("app:2");
  ASSERT_TRUE(settles("Paused", {4, 1}));
  scale(6);
  ASSERT_TRUE(settles("Paused", {6, 1}));
  EXPECT_EQ(activeHash(), first);
  ASSERT_EQ(cli({"promote", "web"}).status, 0);
  scale(5);
  ASSERT_TRUE(settles("Healthy", {0, 5}));
  const std::string second = activeHash();
  EXPECT_EQ(second, field("/status/currentPodHash"));

  deploy("broken");
  ASSERT_TRUE(settles("Progressing", {0, 5, 1}));
  ASSERT_EQ(cli({"promote", "web", "--full"}).status, 0);
  ASSERT_TRUE(settles("Progressing", {0, 5, 5}));
  ASSERT_EQ(cli({"abort", "web"}).status, 0);
  scale(7);
  ASSERT_TRUE(settles("Degraded", {0, 7, 0}));
  EXPECT_EQ(activeHash(), second);
  finish([](Count replicas) { return replicas; });
}

TEST_P(Releases, Canary) {
  start();
  createRollout(4,
                "canary: {stableService: NAME-main, canaryService: NAME-next, steps: [{setWeight: 20}, "
                "{pause: {}}, {setWeight: 60}, {pause: {duration: 1s}}]}");
  ASSERT_TRUE(settles("Healthy", {4}));
  admin().patch(rolloutPath(), "spec: {replicas: 10, template: " + podTemplateYaml("web", "app:2") + "}");
  ASSERT_TRUE(settles("Paused", {8, 2}));
  scale(5);
  ASSERT_TRUE(settles("Paused", {4, 1}));
  ASSERT_EQ(cli({"abort", "web"}).status, 0);
  scale(8);
  ASSERT_TRUE(settles("Degraded", {8, 0}));
  ASSERT_EQ(cli({"retry", "web"}).status, 0);
  scale(10);
  ASSERT_TRUE(settles("Paused", {8, 2}));
  deploy("app:3");
  ASSERT_TRUE(settles("Paused", {8, 0, 2}));
  ASSERT_EQ(cli({"promote", "web"}).status, 0);
  scale(6);
  ASSERT_TRUE(settles("Healthy", {0, 0, 6}));
  EXPECT_EQ(activeHash(), field("/status/currentPodHash"));

  deploy("app:1");
  scale(5);
  ASSERT_TRUE(settles("Paused", {0, 4, 1})) << "a rollback reuses its ReplicaSet, under a new number";
  finish([](Count replicas) { return replicas - (replicas / 4); });
}

class Standalone : public ClusterTest {};

TEST_F(Standalone, IsDegradedWhileItsReplicaSetOrItsPodsAreRefused) {
  startOperator("standalone");
  createRollout(2, kCanary);
  ASSERT_TRUE(reachesPhase("Healthy"));
  const auto deployWith = [&](const std::string& container) {
    admin().patch(rolloutPath(),
                  "spec: {template: {spec: {containers: [{name: app, image: 'app:2', " + container + "}]}}}");
  };
  const auto isDegradedBy = [&](const std::string& cause) {
    return eventually([&] {
      return field("/status/phase") == "Degraded" &&
             field("/status/message").find(cause) != std::string::npos &&
             field("/status/conditions/1/type") == "ReplicaFailure";
    });
  };
  deployWith("resources: {requests: {cpu: 200m}, limits: {cpu: 100m}}");
  EXPECT_TRUE(isDegradedBy("must be less than or equal to cpu limit")) << field("/status/message");
  EXPECT_EQ(sizes(), Sizes{2});

  admin().patch("/api/v1/namespaces/" + ns,
                "metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}");
  deployWith("securityContext: {privileged: false, capabilities: {add: [SYS_ADMIN]}}");
  EXPECT_TRUE(isDegradedBy("violates PodSecurity")) << field("/status/message");
  deploy("app:3");
  EXPECT_TRUE(reachesPhase("Paused"));
}

TEST_F(Standalone, FollowsAWorkloadRefAndPrunesItsHistory) {
  startOperator("standalone");
  admin().create(deploymentObject({.ns = ns, .name = "source"}, 0));
  admin().create(
      yaml("{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web, namespace: " + ns +
           "}, spec: {revisionHistoryLimit: 1, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: "
           "source}, strategy: {canary: {}}}}"));
  for (int revision = 1; revision <= 3; ++revision) {
    admin().patch("/apis/apps/v1/namespaces/" + ns + "/deployments/source",
                  "spec: {template: " + podTemplateYaml("source", fmt::format("app:{}", revision)) + "}");
    ASSERT_TRUE(eventually([&] {
      return field("/metadata/annotations/rollout.argoproj.io~1revision") == std::to_string(revision);
    }));
    plane().kubectl({"-n", ns, "wait", "--for=condition=Healthy", "rollout/web"});
  }
  EXPECT_EQ(field("/spec/replicas"), "1");
  EXPECT_EQ(field("/status/selector"), "app=source");
  const auto ownSets = [&] {
    return plane().kubectl({"-n", ns, "get", "rs", "-l", std::string(names::kHashLabel), "-o", "name"});
  };
  EXPECT_TRUE(eventually([&] { return std::ranges::count(ownSets(), '\n') == 2; })) << ownSets();
}

TEST_F(Standalone, AbortsAtTheProgressDeadline) {
  startOperator("standalone");
  createRollout(5, kCanary);
  ASSERT_TRUE(reachesPhase("Healthy"));
  admin().patch(rolloutPath(), "spec: {progressDeadlineSeconds: 2, progressDeadlineAbort: true, template: " +
                                   podTemplateYaml("web", "broken") + "}");
  ASSERT_TRUE(reachesPhase("Degraded"));
  EXPECT_TRUE(reaches({5, 0}));
}

TEST_F(Standalone, NeverSkipsAGateThatOnlyArgoCanRun) {
  startOperator("standalone");
  createRollout(2, "canary: {steps: [{setWeight: 50}, {analysis: {templates: [{templateName: errors}]}}]}");
  ASSERT_TRUE(reachesPhase("Healthy"));
  deploy("app:2");
  ASSERT_TRUE(reachesPhase("Paused"));
  EXPECT_THAT(field("/status/message"), HasSubstr("spec.strategy.canary.steps[1].analysis"));
  cli({"promote", "web", "--full"});
  scale(4);
  EXPECT_TRUE(reaches({4}));
  recorder().awaitQuiet();
  EXPECT_EQ(sizes(), Sizes{4});
}

// The same requests go to both, and each is followed to rest.
TEST_F(Standalone, TheSimulatorAgreesWithARealControlPlane) {
  sim::VirtualClock clock(Time(std::chrono::days(20000)));
  sim::SimulatedCluster simulated(clock, [](const sim::Stored&) { return Duration(300); }, false);
  simulated.controller.setRunning(false);
  sim::Link link(simulated.server, clock, "rollscale");
  const Operator inSimulator(link, clock, {.mode = rollout::Mode::Standalone});
  std::vector<Recorder::Entry> simulatedWrites;
  const k8s::Handle observing = simulated.server.store.observe([&](const sim::Change& change) {
    const auto size = [](const sim::StoredPointer& set) {
      return set ? set->fields()["spec"]["replicas"].integer().value_or(0) : 0;
    };
    if (change.object().plural != "replicasets" || size(change.before) == size(change.after)) return;
    simulatedWrites.push_back(
        {.key = change.object().key, .size = size(change.after), .sizeBefore = size(change.before)});
  });
  startOperator("standalone");

  // Real pods become ready one by one, so a move may take more writes. The order in which ReplicaSets first
  // move, and where each ends, must be the same.
  const auto outline = [](const std::vector<Recorder::Entry>& writes) {
    std::vector<Recorder::Entry> moves;
    for (const Recorder::Entry& write : writes) {
      const auto move = std::ranges::find(moves, write.key, &Recorder::Entry::key);
      if (move != moves.end()) move->size = write.size;
      if (move == moves.end() && !write.isRollout) moves.push_back(write);
    }
    return describeResizes(moves);
  };
  const auto both = [&](const k8s::Request& request) {
    const k8s::Version before = recorder().latest();
    admin().call(request);
    ASSERT_TRUE(simulated.server.handle(request, "kubectl").ok());
    clock.advance(std::chrono::seconds(10));
    const std::vector<std::string> expected = outline(std::exchange(simulatedWrites, {}));
    eventually([&] { return outline(recorder().resizesSince(before, ns)) == expected; },
               std::chrono::seconds(20));
    if (request.path.find("rollouts") != std::string::npos) recorder().awaitQuiet();
    EXPECT_EQ(outline(recorder().resizesSince(before, ns)), expected) << request.body;
  };
  for (const auto& [name, strategy] : {std::pair("blue", kBlueGreen), {"canary", kCanary}}) {
    for (const auto& object : rolloutObjects({.ns = ns, .name = name}, 5, strategy)) both(creation(object));
    const std::string path = rolloutPath(name);
    for (const std::string& change : {"template: " + podTemplateYaml(name, "app:2"),
                                      std::string("replicas: 10"), std::string("replicas: 5")})
      both(patching(path, "spec: {" + change + "}"));
    for (const char* command : {"abort: true", "abort: false", "pauseConditions: null"})
      both(patching(path + "/status", fmt::format("status: {{{}}}", command)));
    both(patching(path, "spec: {replicas: 0}"));
  }
}

}  // namespace
}  // namespace rollscale::testing
