#include <fmt/core.h>

#include "reconciler/names.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Distribution : public ClusterTest, public ::testing::WithParamInterface<std::string> {
 protected:
  static bool isSidecar() { return GetParam() == "sidecar"; }
  std::string setName(const std::string& statusField) { return "web-" + field("/status/" + statusField); }
};
INSTANTIATE_TEST_SUITE_P(Modes, Distribution, ::testing::Values("sidecar", "standalone"),
                         [](const auto& mode) { return mode.param; });

TEST_P(Distribution, BlueGreenRaisesActiveAndThenPreview) {
  stageRelease(10, kBlueGreen);
  startOperator(GetParam());
  const k8s::Version before = recorder().latest();
  plane().kubectl({"-n", ns, "scale", "rollout/web", "--replicas=20"});
  ASSERT_TRUE(reaches({20, 20}));
  recorder().awaitQuiet();
  EXPECT_THAT(describeResizes(recorder().resizesSince(before, ns)),
              ElementsAre("web 10 20", setName("stableRS") + " 10 20", setName("currentPodHash") + " 10 20"));
  EXPECT_THAT(eventMessages("Scaled"),
              Contains(::testing::StartsWith("20 replicas: scale active ReplicaSet " + setName("stableRS") +
                                             " from 10 to 20: the active Service"))
                  .Times(1));
  EXPECT_EQ(field("/status/HPAReplicas"), isSidecar() ? "10" : "20");
  EXPECT_EQ(field("/status/selector"), "app=web,rollouts-pod-template-hash=" + field("/status/stableRS"));

  scale(4);
  recorder().awaitQuiet();
  EXPECT_EQ(sizes(), (isSidecar() ? Sizes{20, 20} : Sizes{4, 4}));
}

TEST_P(Distribution, BlueGreenWithNothingActiveMovesToTheLatest) {
  stageRelease(4,
               "blueGreen: {activeService: NAME-main, previewReplicaCount: 1, autoPromotionEnabled: false}");
  admin().patch(names::services().object({.ns = ns, .name = "web-main"}),
                "spec: {selector: {rollouts-pod-template-hash: gone}}");
  const k8s::Version before = recorder().latest();
  scale(6);
  startOperator(GetParam());
  ASSERT_TRUE(reaches(isSidecar() ? Sizes{4, 6} : Sizes{0, 6}));
  std::map<std::string, Count> available{{setName("currentPodHash"), 1}};
  for (const Recorder::Entry& entry : recorder().since(before, ns)) {
    if (!entry.isRollout) available[entry.key.name] = entry.available;
    if (entry.size < entry.sizeBefore) {
      EXPECT_GE(entry.size + available[setName("currentPodHash")], 6);
    }
  }
}

TEST_P(Distribution, CanaryFollowsItsStep) {
  stageRelease(10, kCanary);
  ASSERT_EQ(sizes(), (Sizes{8, 2}));
  startOperator(GetParam());
  scale(20);
  ASSERT_TRUE(reaches({16, 4}));
  recorder().awaitQuiet();
  EXPECT_EQ(field("/status/selector"), "app=web");
  EXPECT_EQ(field("/status/HPAReplicas"), isSidecar() ? "10" : "20");
  scale(5);
  recorder().awaitQuiet();
  EXPECT_EQ(sizes(), (isSidecar() ? Sizes{16, 4} : Sizes{4, 1}));
}

TEST_P(Distribution, RoutedCanaryKeepsStableWhole) {
  stageRelease(10, kCanary);
  routeTraffic(20);
  startOperator(GetParam());
  scale(15);
  EXPECT_TRUE(reaches({15, 3}));
}

TEST_P(Distribution, PausedOrInvalidStopsProgressButNotCapacity) {
  stageRelease(10, kCanary);
  admin().patch(rolloutPath(), "spec: {paused: true}");
  startOperator(GetParam());
  scale(15);
  ASSERT_TRUE(reaches({12, 3}));
  admin().patch(rolloutPath(), "spec: {paused: false, strategy: {canary: {maxSurge: plenty}}}");
  scale(20);
  EXPECT_TRUE(reaches({16, 4}));
  EXPECT_EQ(field("/status/currentStepIndex"), "1");
}

class Scope : public ClusterTest {
 protected:
  void expectNoWriteUntil(const std::function<void()>& release) {
    const k8s::Version before = recorder().awaitQuiet(Duration(300));
    scale(6);
    recorder().awaitQuiet();
    EXPECT_THAT(describeResizes(recorder().since(before, ns)), ElementsAre("web 3 6"));
    release();
    EXPECT_TRUE(reaches({6, 6}));
  }
};

TEST_F(Scope, ADryRunOnlyLogs) {
  stageRelease(3, kBlueGreen);
  const Process& dry = startOperator("standalone", {"--dry-run"});
  expectNoWriteUntil([&] {
    EXPECT_TRUE(logs(dry, "would scale active ReplicaSet"));
    EXPECT_THAT(eventMessages("Scaled"), ::testing::Not(Contains(HasSubstr("6 replicas"))));
    startOperator("standalone");
  });
}

TEST_F(Scope, TheSelectorChoosesRollouts) {
  stageRelease(3, kBlueGreen);
  startOperator("standalone", {"--selector=team in (a,b)"});
  expectNoWriteUntil([&] { admin().patch(rolloutPath(), "metadata: {labels: {team: b}}"); });
}

TEST_F(Scope, TheHoldAnnotationIsABrake) {
  stageRelease(3, kBlueGreen);
  startOperator("standalone");
  admin().patch(rolloutPath(), "metadata: {annotations: {rollscale.dev/hold: 'true'}}");
  expectNoWriteUntil(
      [&] { admin().patch(rolloutPath(), "metadata: {annotations: {rollscale.dev/hold: null}}"); });
}

TEST_F(Scope, AnotherInstancesRolloutIsLeftToIt) {
  stageRelease(3, kBlueGreen);
  admin().patch(rolloutPath(),
                "metadata: {labels: {argo-rollouts.argoproj.io/controller-instance-id: blue}}");
  startOperator("sidecar");
  expectNoWriteUntil([&] { startOperator("sidecar", {"--instance-id=blue"}); });
}

TEST_F(Scope, StandaloneIsOnlyASidecarToAnotherControllerUntilHandedOver) {
  stageRelease(3, kBlueGreen);
  Client(plane().config(), "rollouts-controller")
      .patch(rolloutPath() + "/status", "status: {observedGeneration: '0'}");
  const Process& rollscale = startOperator("standalone");
  scale(6);
  ASSERT_TRUE(reaches({6, 6}));
  scale(2);
  recorder().awaitQuiet();
  EXPECT_EQ(sizes(), (Sizes{6, 6}));
  EXPECT_EQ(field("/status/observedGeneration"), "0");
  EXPECT_TRUE(logs(rollscale, "rollouts-controller manages it"));
  admin().patch(rolloutPath(), "metadata: {annotations: {rollscale.dev/controller: rollscale}}");
  EXPECT_TRUE(reaches({2, 2}));
}

TEST_F(Scope, ExplainReadsAClusterAndItsDumpAlikeAndNeverWrites) {
  stageRelease(10, kCanary);
  const k8s::Version before = recorder().latest();
  const Result live = cli({"explain", "web", "--replicas=5", "-o", "json"});
  EXPECT_EQ(at(yaml(live.out), "/rollouts/0/replicaSets/0/target"), "4") << live.err;
  EXPECT_THAT(at(yaml(live.out), "/rollouts/0/replicaSets/0/sidecarWithholds"),
              HasSubstr("lowering is left"));
  for (const char* format : {"yaml", "json"}) {
    const std::string dump = plane().folder().write(
        "dump", plane().kubectl({"-n", ns, "get", "rollouts,rs,svc,pods,events", "-o", format}));
    EXPECT_EQ(runRollscale({"explain", "-f", dump, "--replicas=5", "-o", "json"}).out, live.out);
  }
  EXPECT_THAT(recorder().since(before, ns), IsEmpty());
  EXPECT_EQ(cli({"explain", "nothing"}).status, 2);
}

}  // namespace
}  // namespace rollscale::testing
