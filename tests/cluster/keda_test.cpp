#include "tests/support/keda.h"

#include <fmt/core.h>

#include "reconciler/names.h"
#include "tests/cluster/cluster_test.h"
#include "tests/support/prometheus.h"

namespace rollscale::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Beside the real KEDA and HPA controller.
class Keda : public ClusterTest {
 protected:
  [[nodiscard]] Arguments furtherPrograms() const override { return {"prometheus"}; }

  void SetUp() override {
    if (!hasKeda()) GTEST_SKIP() << "*** NOT TESTED beside KEDA: KEDA_OPERATOR is not set. ***";
    ASSERT_TRUE(isolated) << "KEDA listens on all interfaces, so it runs only in a network namespace";
    ClusterTest::SetUp();
  }
  void TearDown() override {
    ClusterTest::TearDown();
    if (hasKeda()) stopCluster();
  }

  void annotate(const std::string& pause, const std::string& value) {
    admin().patch(names::scaledObjects().object({.ns = ns, .name = "web"}),
                  fmt::format("metadata: {{annotations: {{autoscaling.keda.sh/{}: {}}}}}", pause, value));
  }
  bool becomes(const std::string& replicas) {
    return eventually([&] { return field("/spec/replicas") == replicas; });
  }
  bool says(const std::string& words) {
    return eventually([&] {
      return at(admin().get(autoscalerPath()), "/status/conditions").find(words) != std::string::npos;
    });
  }
  // Runs the command that `convert` has printed.
  static void runPrinted(const std::string& notes) {
    const std::size_t start = notes.find("kubectl patch");
    mustRun({"sh", "-c", notes.substr(start, notes.find('\n', start) - start)},
            {"KUBECONFIG=" + plane().kubeconfig()});
  }
};

TEST_F(Keda, KeepsZeroAndItsPausesWhileRollscaleDecidesTheCount) {
  std::atomic<int> jobs = 0;
  const Exporter exporter([&] { return fmt::format("jobs {}\n", jobs.load()); });
  const Prometheus prometheus(exporter.address(), {});
  const auto keda = startKeda(plane(), {"--horizontal-pod-autoscaler-sync-period=2s"});
  startOperator("standalone");
  createRollout(1, kCanary);
  ASSERT_TRUE(reachesPhase("Healthy"));
  const k8s::Version start = recorder().latest();
  const std::string scaledObject = plane().folder().write("keda.yaml", fmt::format(R"(
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{name: web, namespace: {}}}
spec:
  scaleTargetRef: {{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web}}
  pollingInterval: 1
  cooldownPeriod: 3
  maxReplicaCount: 10
  advanced: {{horizontalPodAutoscalerConfig: {{behavior: {{scaleDown: {{stabilizationWindowSeconds: 0}}}}}}}}
  triggers: [{{type: prometheus, metadata: {{serverAddress: "http://{}", query: sum(jobs), threshold: "10"}}}}])",
                                                                                   ns, prometheus.address()));
  plane().kubectl({"apply", "-f", scaledObject});
  const Result converted = runRollscale({"convert", "-f", scaledObject});
  const std::string autoscaler = plane().folder().write("autoscaler.yaml", converted.out);
  plane().kubectl({"apply", "-f", autoscaler});
  ASSERT_TRUE(becomes("0"));
  ASSERT_TRUE(says("NotMuted"));

  runPrinted(converted.err);
  ASSERT_TRUE(eventually([&] { return conditionReason("Observing").empty(); }));
  jobs = 50;
  ASSERT_TRUE(becomes("5"));

  annotate("paused-scale-in", "'true'");
  jobs = 20;
  EXPECT_TRUE(says("scaleDown is disabled"));
  annotate("paused-scale-in", "null");
  ASSERT_TRUE(becomes("2"));

  annotate("paused-scale-out", "'true'");
  jobs = 40;
  EXPECT_TRUE(says("scaleUp is disabled"));
  annotate("paused", "'true'");
  annotate("paused-scale-out", "null");
  EXPECT_TRUE(says("paused by the annotation autoscaling.keda.sh/paused\""));
  annotate("paused", "null");
  ASSERT_TRUE(becomes("4"));

  annotate("paused-replicas", "'3'");
  ASSERT_TRUE(becomes("3"));
  EXPECT_TRUE(says("paused by the annotation autoscaling.keda.sh/paused-replicas"));
  jobs = 60;
  annotate("paused-replicas", "null");
  ASSERT_TRUE(becomes("6"));

  runPrinted(runRollscale({"convert", "--to=hpa", "-f", autoscaler}).err);
  ASSERT_TRUE(says("NotMuted"));
  jobs = 80;
  ASSERT_TRUE(becomes("8"));
  runPrinted(converted.err);
  ASSERT_TRUE(eventually([&] { return conditionReason("Observing").empty(); }));
  jobs = 0;
  ASSERT_TRUE(becomes("0"));
  EXPECT_TRUE(says("only KEDA wakes it"));
  recorder().awaitQuiet(std::chrono::seconds(16));

  Sizes counts;
  for (const Recorder::Entry& entry : recorder().resizesSince(start, ns)) {
    // The metric may be seen to reach 0 before KEDA's cooldown is over.
    if (entry.isRollout && (entry.sizeBefore != 8 || entry.size != 1)) counts.push_back(entry.size);
  }
  EXPECT_THAT(counts, ElementsAre(0, 1, 5, 2, 4, 3, 6, 8, 0));
  std::vector<std::string> ours = eventMessages("SuccessfulRescale");
  std::erase_if(ours, [](const std::string& each) {
    return !each.starts_with("scaled") || each.find("8 to 1") != std::string::npos;
  });
  EXPECT_THAT(
      ours, ElementsAre(HasSubstr("1 to 5"), HasSubstr("5 to 2"), HasSubstr("2 to 4"), HasSubstr("3 to 6")));
  EXPECT_THAT(eventMessages("SuccessfulRescale"), ::testing::Contains(HasSubstr("New size: 8")).Times(1))
      << "the HPA's only write";
  EXPECT_THAT(eventMessages("RestoredReplicas"), IsEmpty());
  EXPECT_THAT(eventMessages("ReplicasOverwritten"), IsEmpty());
}

}  // namespace
}  // namespace rollscale::testing
