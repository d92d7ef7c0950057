

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

class Shipping : public ClusterTest {
 protected:
  void SetUp() override {
    for (const char* program : {"helm", "promtool", "lua5.1"}) {
      if (!findProgram(program).empty()) continue;
      missing(program);
      return;
    }
    ClusterTest::SetUp();
  }

  static std::string helm(Arguments arguments) {
    arguments.insert(arguments.begin(), {"helm", "--kubeconfig=" + plane().kubeconfig()});
    return mustRun(arguments);
  }

  // The main job, by a copy of the program that is somewhere else.
  void expectToScale(const Arguments& command, const Arguments& environment = {}) {
    const Process process(command, environment);
    const Count replicas = sizes().at(0) + 1;
    scale(replicas);
    EXPECT_TRUE(reaches({replicas, replicas})) << process.log();
  }

  Folder folder;
};

TEST_F(Shipping, ThePlainManifestsAreTheCharts) {
  mustRun({sourcePath("scripts/manifests"), folder / ""});
  for (const std::string name : {"sidecar.yaml", "standalone.yaml"})
    EXPECT_EQ(k8s::readFile(folder / name), k8s::readFile(sourcePath("manifests/plain/" + name)))
        << "run scripts/manifests";
  EXPECT_EQ(at(yaml(k8s::readFile(sourcePath("manifests/Chart.yaml"))), "/appVersion"), ROLLSCALE_VERSION);
}

TEST_F(Shipping, AnImageOfTheBinaryAloneRunsAsTheChartRunsItAndUninstallingKeepsEverything) {
  stageRelease(2, kBlueGreen);
  admin().patch("/api/v1/namespaces/" + ns,
                "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}");
  helm({"install", "scaler", sourcePath("manifests"), "-n", ns, "--set",
        "singleNamespace=true,selector=!skip"});
  const boost::json::value deployment = admin().get("/apis/apps/v1/namespaces/" + ns + "/deployments/scaler");

  const std::string root = folder / "root";
  mustRun({sourcePath("scripts/image-root"), buildPath("rollscale"), root});
  const std::string secrets = "root/var/run/secrets/kubernetes.io/serviceaccount/";
  folder.write(secrets + "token", plane().serviceAccountToken(ns, "scaler"));
  folder.write(secrets + "ca.crt", k8s::readFile(plane().certificate().file));
  folder.write(secrets + "namespace", ns);
  // In a user namespace there is only one user to be.
  Arguments command{"chroot", root, "/usr/bin/rollscale"};
  if (k8s::readTrimmed("/proc/self/uid_map").ends_with("4294967295"))
    command.insert(command.begin() + 1, "--userspec=65532:65532");
  for (const std::string& argument :
       k8s::Field(deployment)["spec"]["template"]["spec"]["containers"].items().at(0)["args"].texts()) {
    command.push_back(boost::replace_all_copy(argument, "$(POD_IP)", "127.0.0.1"));
  }
  expectToScale(command, {"KUBECONFIG=", "KUBERNETES_SERVICE_HOST=127.0.0.1",
                          "KUBERNETES_SERVICE_PORT=" + plane().config().server.port});
  EXPECT_EQ(runProgram({findProgram("kubectl"), "--kubeconfig=" + plane().kubeconfig(), "auth", "can-i",
                        "get", "secrets", "-n", ns, "--as=system:serviceaccount:" + ns + ":scaler"})
                .out,
            "no\n");

  helm({"upgrade", "scaler", sourcePath("manifests"), "-n", ns, "--set",
        "mode=standalone,members.secretName=members,members.clusters.east={shop}"});
  admin().create(autoscalerObject("Autoscaler", {.ns = ns, .name = "web"}, "Rollout", "maxReplicas: 5"));
  helm({"uninstall", "scaler", "-n", ns});
  EXPECT_EQ(sizes(), (Sizes{3, 3}));
  EXPECT_TRUE(admin().send({.path = autoscalerPath()}).ok());
}

TEST_F(Shipping, InstalledCopiesRunAndTheHarnessCanBeUsedFromOutside) {
  stageRelease(2, kBlueGreen);
  const Arguments flags{
      "run", "--listen", "",
      "-n",  ns,         "--kubeconfig=" + plane().kubeconfigFor("{token: " + tokenFor("sidecar") + "}")};
  const auto runFrom = [&](Arguments command, const Arguments& environment = {}) {
    command.insert(command.end(), flags.begin(), flags.end());
    expectToScale(command, environment);
  };
  mustRun({"cmake", "--install", buildPath(""), "--prefix", folder / "prefix"});
  runFrom({findProgram("kubectl"), "rollscale"},
          {"PATH=" + (folder / "prefix/bin") + ":" + k8s::environment("PATH")});
  mustRun({"cpack", "--config", buildPath("CPackConfig.cmake"), "-B", folder / "package"});
  mustRun({"sh", "-c", R"(dpkg-deb -x "$0"/package/*.deb "$0"/unpacked)", folder / ""});
  runFrom({folder / "unpacked/usr/bin/kubectl-rollscale"});

  mustRun({"cmake", "-GNinja", "-S", sourcePath("examples/own-strategy"), "-B", folder / "own",
           "-DCMAKE_PREFIX_PATH=" + (folder / "prefix")});
  mustRun({"cmake", "--build", folder / "own"});
  EXPECT_THAT(runProgram({folder / "own/check_strategy"}, {"RC_PARAMS=seed=1 max_success=5000"}).err,
              HasSubstr("Falsifiable"));
}

TEST_F(Shipping, TheSidecarPatchAddsAContainerThatCannotFailAProbe) {
  folder.write("argo.yaml",
               boost::json::serialize(deploymentObject({.ns = "argo-rollouts", .name = "argo-rollouts"}, 1)));
  std::filesystem::copy(sourcePath("manifests/sidecar"), folder / "sidecar");
  folder.write("kustomization.yaml", "{resources: [argo.yaml], components: [sidecar]}");
  admin().create(yaml("{apiVersion: v1, kind: Namespace, metadata: {name: argo-rollouts}}"));
  plane().kubectl({"apply", "-k", folder / ""});
  const std::string added =
      at(admin().get("/apis/apps/v1/namespaces/argo-rollouts/deployments/argo-rollouts"),
         "/spec/template/spec/containers/1");
  EXPECT_THAT(
      added, ::testing::AllOf(HasSubstr("rollscale:" ROLLSCALE_VERSION), ::testing::Not(HasSubstr("Probe"))));
}

TEST_F(Shipping, AlertsAndTheHealthCheckAreSound) {
  mustRun({"promtool", "check", "rules", sourcePath("manifests/monitoring/alerts.yaml")});
  const auto healthOf = [](const std::string& status) {
    return mustRun(
        {"lua5.1", "-e",
         fmt::format("obj = {{metadata = {{generation = 2}}, status = {}}} io.write(dofile('{}').status)",
                     status, sourcePath("manifests/monitoring/argocd-health.lua"))});
  };
  EXPECT_EQ(healthOf("nil"), "Progressing");
  EXPECT_EQ(healthOf("{observedGeneration = 2, conditions = {{type = 'ScalingLimited', status = 'False'}}}"),
            "Healthy");
  EXPECT_EQ(healthOf("{observedGeneration = 2, conditions = {{type = 'ScalingActive', status = 'False'}}}"),
            "Degraded");
  EXPECT_EQ(healthOf("{observedGeneration = 2, conditions = {{type = 'Contested', status = 'True'}}}"),
            "Degraded");
}

std::vector<std::string> blocksIn(const std::string& page, const std::string& language) {
  const std::string text = k8s::readFile(sourcePath(page));
  const std::string opening = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (std::size_t start = text.find(opening); start != std::string::npos;
       start = text.find(opening, start)) {
    start += opening.size();
    blocks.push_back(text.substr(start, text.find("```", start) - start));
  }
  return blocks;
}

// The `sh` blocks of these pages run in order, against a cluster in which a stand-in runs the chart's pod.
// Blocks marked `bash` build or test the project, or need a container engine.
TEST_F(Shipping, TheManualsCommandsAndManifestsWork) {
  // The other tests have installed the plain manifests, which Helm would refuse to take over.
  stopCluster();
  for (const char* name : {"examples", "manifests"})
    std::filesystem::create_symlink(sourcePath(name), folder / name);
  std::filesystem::create_directory(folder / "build");
  std::filesystem::create_symlink(buildPath("rollscale"), folder / "build/rollscale");
  ns = "default";
  metrics().setUsage(ns, [](const auto&, const auto&) { return MetricsApis::Usage{.cpuMilli = 50}; });
  const auto standIn = launchOperator(plane().kubeconfig(), {"--mode=standalone", "-n", ns});
  int commands = 0;
  for (const char* page :
       {"README.md", "docs/install.md", "docs/autoscaler.md", "docs/standalone.md", "docs/explain.md",
        "docs/simulate.md", "docs/pools.md", "docs/rollout-aware.md", "docs/operations.md"}) {
    for (const std::string& block : blocksIn(page, "sh")) {
      const Result result = runProgram(
          {"bash", "-euo", "pipefail", "-c", "cd \"$0\"\n" + block, folder / ""},
          {"KUBECONFIG=" + plane().kubeconfig(), "PATH=" + buildPath("") + ":" + k8s::environment("PATH")});
      EXPECT_EQ(result.status, 0) << page << ":\n" << block << result.out << result.err;
      ++commands;
    }
    for (const std::string& block : blocksIn(page, "yaml")) {
      const std::string kind = at(yaml(block), "/kind");
      if (kind == "Autoscaler")
        plane().kubectl({"apply", "--dry-run=server", "-f", folder.write("block.yaml", block)});
      if (kind == "Scenario")
        mustRun({buildPath("rollscale"), "simulate", folder.write("block.yaml", block)});
    }
  }
  EXPECT_GE(commands, 10);
  stopCluster();
}

}  // namespace
}  // namespace rollscale::testing
