#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {
namespace {

class Pools : public ClusterTest {
 protected:
  Count sizeIn(Client& client, const std::string& name) {
    return std::stoi(
        at(client.get("/apis/apps/v1/namespaces/" + ns + "/deployments/" + name), "/spec/replicas"));
  }
};
class Federation : public Pools {};

struct MemberPlane {
  LiveCluster cluster{ownCrds()};
  MetricsApis metrics{cluster.plane, k8s::environment("METRICS_SERVER")};
};

TEST_F(Federation, LoadInOneMemberSpreadsByWeightAndAStoppedMemberIsCovered) {
  MemberPlane east;
  MemberPlane west;
  std::string contexts;
  std::string clusters;
  std::string users;
  for (const auto& [name, member] : {std::pair("east", &east), {"west", &west}}) {
    ControlPlane& its = member->cluster.plane;
    its.admin().create(yaml("{apiVersion: v1, kind: Namespace, metadata: {name: " + ns + "}}"));
    its.admin().create(deploymentObject({.ns = ns, .name = "web"}, member == &east ? 2 : 1));
    contexts += fmt::format("{{name: {0}, context: {{cluster: {0}, user: {0}}}}},", name);
    clusters += fmt::format("{{name: {}, cluster: {{server: 'https://{}', certificate-authority: {}}}}},",
                            name, its.config().server.authority(), its.certificate().file);
    users += fmt::format("{{name: {}, user: {{tokenFile: {}}}}},", name,
                         its.folder().write("token", its.installRbac("sidecar")));
  }
  const auto setLoad = [&](MemberPlane& member, std::int64_t total) {
    member.metrics.setUsage(ns, [total](const auto&, const auto& all) {
      return MetricsApis::Usage{.cpuMilli = total / std::ssize(all)};
    });
  };
  setLoad(east, 100);
  setLoad(west, 50);
  expectsForbidden = true;  // for a moment, as the member starts again
  startOperator("sidecar", {"--member=east=" + ns, "--member=west=other," + ns,
                            "--member-kubeconfig=" +
                                plane().folder().write(
                                    "members", fmt::format("{{contexts: [{}], clusters: [{}], users: [{}]}}",
                                                           contexts, clusters, users))});
  admin().create(autoscalerObject(
      "Autoscaler", {.ns = ns, .name = "web"}, "Deployment",
      "maxReplicas: 20, pools: [{name: east, cluster: east, weight: 2}, {name: west, cluster: west}], " +
          utilizationYaml("cpu", 50)));
  ASSERT_TRUE(eventually([&] { return conditionReason("ScalingActive") == "ValidMetricFound"; }));

  Client& inEast = east.cluster.plane.admin();
  Client& inWest = west.cluster.plane.admin();
  setLoad(west, 195);
  ASSERT_TRUE(eventually([&] { return sizeIn(inEast, "web") == 4 && sizeIn(inWest, "web") == 2; }));
  west.cluster.recorder.awaitQuiet();
  west.cluster.plane.stopApiServer();
  ASSERT_TRUE(eventually([&] { return conditionReason("PoolUnreachable") == "FailedGetScale"; }));
  EXPECT_EQ(at(admin().get(autoscalerPath()), "/status/pools/1/reachable"), "false");
  EXPECT_EQ(sizeIn(inEast, "web"), 4);
  ASSERT_TRUE(eventually([&] { return sizeIn(inEast, "web") == 6; }, std::chrono::seconds(100)));

  west.cluster.plane.startApiServer();
  ASSERT_TRUE(
      eventually([&] { return sizeIn(inEast, "web") == 4 && conditionReason("PoolUnreachable").empty(); },
                 std::chrono::seconds(100)));
  const auto history = [&](MemberPlane& member) {
    member.cluster.recorder.awaitQuiet();
    Sizes sizes;
    for (const Recorder::Entry& entry : member.cluster.recorder.resizesSince(0, ns))
      sizes.push_back(entry.size);
    return sizes;
  };
  EXPECT_EQ(history(east), (Sizes{2, 4, 6, 4}));
  EXPECT_EQ(history(west), (Sizes{1, 2}));
}

TEST_F(Pools, AnAutoscalerCanOnlyNameAMemberThatAllowsItsNamespace) {
  startOperator("sidecar", {"--member=test", "--member-kubeconfig=" + plane().kubeconfig()});
  for (const std::string name : {"test", "unknown"}) {
    admin().create(deploymentObject({.ns = ns, .name = name}, 1));
    admin().create(
        autoscalerObject("Autoscaler", {.ns = ns, .name = name}, "Deployment",
                         "minReplicas: 3, maxReplicas: 5, pools: [{name: a, cluster: " + name + "}]"));
    ASSERT_TRUE(eventually([&] { return conditionReason("AbleToScale", name) == "InvalidSpec"; }));
    EXPECT_THAT(at(admin().get(autoscalerPath(name)), "/status/reason"),
                ::testing::HasSubstr(name == "test" ? "does not allow namespace" : "was not started with"));
    EXPECT_EQ(sizeIn(admin(), name), 1);
  }
}

TEST_F(Pools, ConvertedCloudBoltConfigurationsBurstAndDrain) {
  const Result converted = runRollscale({"convert", "-n", ns, "-f", sourcePath("examples/cloudbolt.json")});
  plane().kubectl({"apply", "-f", plane().folder().write("tiers.yaml", converted.out)});
  for (const auto& [name, replicas] : {std::pair("web", 1), {"app-on-premises", 2}, {"app-cloud", 0}})
    admin().create(deploymentObject({.ns = ns, .name = name}, replicas));
  const auto simulate = [&](const std::string& percent) {
    for (const char* name : {"web", "app"})
      admin().patch(autoscalerPath(name),
                    "metadata: {annotations: {rollscale.dev/simulated-cpu: '" + percent + "'}}");
  };
  simulate("45");
  startOperator("sidecar");
  ASSERT_TRUE(eventually([&] { return sizeIn(admin(), "web") == 2 && sizeIn(admin(), "app-cloud") == 1; }));
  EXPECT_TRUE(eventually(
      [&] { return at(admin().get(autoscalerPath("app")), "/status/targets") == "cpu: SIMULATED"; }));
  simulate("3");
  EXPECT_TRUE(eventually([&] { return sizeIn(admin(), "web") == 1 && sizeIn(admin(), "app-cloud") == 0; }));
  EXPECT_TRUE(eventually([&] { return sizeIn(admin(), "app-on-premises") == 1; }));
}

}  // namespace
}  // namespace rollscale::testing
