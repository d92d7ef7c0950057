#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "k8sclient/objects/timestamp.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

class Bounds : public ClusterTest {
 protected:
  // As a GitOps tool would.
  void apply(const std::string& name, const std::string& spec, const Arguments& flags = {}) {
    const boost::json::value autoscaler = autoscalerObject(
        "Autoscaler", {.ns = ns, .name = name}, "Deployment",
        fmt::format(
            "maxReplicas: 4, metrics: [{{type: External, external: {{metric: {{name: {}}}, target: {{type: "
            "AverageValue, averageValue: 10}}}}}}], behavior: {{scaleDown: {{stabilizationWindowSeconds: "
            "0}}}}, {}",
            name, spec));
    Arguments command{"apply", "-f",
                      plane().folder().write("autoscaler.json", boost::json::serialize(autoscaler))};
    command.insert(command.end(), flags.begin(), flags.end());
    plane().kubectl(command);
  }
  void create(const std::string& name, const std::string& spec) {
    admin().create(deploymentObject({.ns = ns, .name = name}, 1));
    apply(name, spec);
  }
  std::string sizeOf(const std::string& name) {
    return at(admin().get("/apis/apps/v1/namespaces/" + ns + "/deployments/" + name), "/spec/replicas");
  }
  bool becomes(const std::string& name, const std::string& size) {
    return eventually([&] { return sizeOf(name) == size; });
  }
  void restart() {
    stopOperators();
    startOperator("sidecar", {"--leader-elect=false"});
  }
};

TEST_F(Bounds, APinOutlivesARestartAndASync) {
  metrics().setExternal("web", 10);
  create("web", "minReplicas: 1");
  restart();
  ASSERT_TRUE(eventually([&] { return conditionReason("ScalingActive") == "ValidMetricFound"; }));
  const Result pinned = cli({"pin", "web", "--min", "6", "--for", "2h", "--reason", R"(a "launch")"});
  EXPECT_EQ(pinned.err, "");
  ASSERT_TRUE(becomes("web", "6"));
  apply("web", "minReplicas: 2");
  apply("web", "minReplicas: 1", {"--server-side", "--force-conflicts", "--field-manager=argocd-controller"});
  stopOperators();
  admin().patch("/apis/apps/v1/namespaces/" + ns + "/deployments/web", "spec: {replicas: 1}");
  restart();
  EXPECT_TRUE(becomes("web", "6"));
  EXPECT_THAT(cli({"explain", "web"}).out, HasSubstr(R"((a "launch"))"));
  EXPECT_TRUE(eventually(
      [&] { return plane().kubectl({"-n", ns, "get", "autoscalers"}).find(" pin ") != std::string::npos; }));
  EXPECT_THAT(cli({"unpin", "deployment/web"}).out, HasSubstr("it is unpinned"));
  EXPECT_TRUE(becomes("web", "1"));

  plane().kubectl({"-n", ns, "annotate", "autoscaler", "web",
                   fmt::format(R"(rollscale.dev/pin={{"minReplicas":5,"until":"{}"}})",
                               k8s::formatTime(wallClock() + std::chrono::seconds(12)))});
  EXPECT_TRUE(becomes("web", "5"));
  EXPECT_TRUE(becomes("web", "1"));
  EXPECT_EQ(cli({"pin", "nothing", "--min=2", "--for=1h"}).status, 2);
  EXPECT_EQ(cli({"pin", "web", "--min=2", "--for=2"}).status, 2);
}

TEST_F(Bounds, AScheduleAFallbackAndSleepHoldAcrossARestart) {
  const Time start = wallClock() + std::chrono::seconds(20);
  const auto inKolkata = [](Time time) {
    return k8s::formatTime(time + std::chrono::minutes(330)).substr(0, 19);
  };
  for (const char* name : {"scheduled", "sleeper", "stopped"}) metrics().setExternal(name, 0);
  metrics().setExternal("misspelt", 30);
  create("scheduled", fmt::format("schedules: [{{name: sale, start: '{}', end: '{}', timeZone: Asia/Kolkata, "
                                  "minReplicas: 5, maxReplicas: 9}}]",
                                  inKolkata(start), inKolkata(start + std::chrono::seconds(15))));
  create(
      "misspelt",
      "schedules: [{name: a, start: '0 8 * * *', end: '0 9 * * *', timeZone: Europe/Bonn, minReplicas: 4}]");
  create("blind", "fallback: {after: 10s, replicas: 3}");
  create("sleeper", "minReplicas: 0, idleAfter: 0s");
  create("stopped", "minReplicas: 0, idleAfter: 1h");
  restart();
  EXPECT_TRUE(becomes("sleeper", "0"));
  EXPECT_TRUE(becomes("misspelt", "3"));
  EXPECT_TRUE(eventually([&] { return conditionReason("InvalidSetting", "misspelt") == "InvalidSchedule"; }));
  plane().kubectl({"-n", ns, "scale", "deployment/stopped", "--replicas=0"});
  for (const char* name : {"sleeper", "stopped"}) metrics().setExternal(name, 40);
  restart();
  EXPECT_TRUE(becomes("scheduled", "5"));
  EXPECT_GE(wallClock() + std::chrono::seconds(1), start);
  EXPECT_TRUE(becomes("sleeper", "4"));
  EXPECT_TRUE(becomes("blind", "3"));
  EXPECT_TRUE(becomes("scheduled", "1"));
  EXPECT_EQ(sizeOf("stopped"), "0");
  EXPECT_EQ(conditionReason("ScalingActive", "stopped"), "ScalingDisabled");
}

}  // namespace
}  // namespace rollscale::testing
