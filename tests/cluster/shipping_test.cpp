#include <csignal>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

class Shipping : public ClusterTest {
 protected:
  [[nodiscard]] Arguments furtherPrograms() const override {
    return {"helm", "actionlint", "skopeo", "umoci"};
  }

  // The main job, by a copy of the program that is somewhere else.
  void expectToScale(const Arguments& command, const Arguments& environment = {}) {
    Process process(command, environment);
    const Count replicas = sizes().at(0) + 1;
    scale(replicas);
    EXPECT_TRUE(reaches({replicas, replicas})) << process.log();
    EXPECT_EQ(process.stop(SIGTERM), 0) << process.log();
  }

  Folder folder;
};

TEST_F(Shipping, TheGeneratedManifestsAreUpToDate) {
  mustRun({sourcePath("scripts/manifests"), folder / ""});
  for (const std::string name : {"plain/sidecar.yaml", "plain/standalone.yaml", "sidecar/role.yaml",
                                 "schemas/autoscaler.json", "schemas/scenario.json"})
    EXPECT_EQ(k8s::readFile(folder / name), k8s::readFile(sourcePath("manifests/" + name)))
        << "run scripts/manifests";
  EXPECT_EQ(at(yaml(k8s::readFile(sourcePath("manifests/Chart.yaml"))), "/appVersion"), ROLLSCALE_VERSION);
}

TEST_F(Shipping, TheReleaseWorkflowIsWellFormed) {
  const Result result = runProgram({findProgram("actionlint"), sourcePath(".github/workflows/release.yaml")});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST_F(Shipping, TheImageRunsAsTheChartRunsIt) {
  stageRelease(2, kBlueGreen);
  helm({"install", "scaler", sourcePath("manifests"), "-n", ns, "--set",
        "singleNamespace=true,selector=!skip"});
  const boost::json::value deployment = admin().get("/apis/apps/v1/namespaces/" + ns + "/deployments/scaler");

  mustRun({sourcePath("scripts/image"), folder / "image.tar", buildPath("rollscale")});
  // This is how it is pushed, and checks every digest.
  const std::string copy = (folder / "copy") + ":latest";
  mustRun({"skopeo", "--insecure-policy", "copy", "oci-archive:" + (folder / "image.tar"), "oci:" + copy});
  const boost::json::value image = yaml(mustRun({"skopeo", "inspect", "--config", "oci:" + copy}));
  EXPECT_EQ(at(image, "/config/User"), "65532:65532") << "runAsNonRoot needs a number";
  const std::string root = folder / "root";
  mustRun({"umoci", "raw", "unpack", "--rootless", "--image", copy, root});
  EXPECT_THAT(k8s::readFile(root + "/var/lib/dpkg/status.d/libc6"), HasSubstr("\nVersion: "));
  folder.write("root/scheduled.yaml", k8s::readFile(sourcePath("examples/office-hours.yaml")));
  EXPECT_EQ(runProgram({"chroot", root, "/usr/bin/rollscale", "lint", "-f", "/scheduled.yaml"}).status, 0)
      << "it needs the time zones";
  const std::string secrets = "root/var/run/secrets/kubernetes.io/serviceaccount/";
  folder.write(secrets + "token", plane().serviceAccountToken(ns, "scaler"));
  folder.write(secrets + "ca.crt", k8s::readFile(plane().certificate().file));
  folder.write(secrets + "namespace", ns);
  // The image's own user, and one that OpenShift might assign.
  for (const std::string& user : {at(image, "/config/User"), std::string("1000650000:0")}) {
    Arguments command{"chroot", root, at(image, "/config/Entrypoint/0")};
    // In a user namespace there is only one user to be.
    if (k8s::readTrimmed("/proc/self/uid_map").ends_with("4294967295"))
      command.insert(command.begin() + 1, "--userspec=" + user);
    for (const std::string& argument :
         k8s::Field(deployment)["spec"]["template"]["spec"]["containers"].items().at(0)["args"].texts()) {
      command.push_back(boost::replace_all_copy(argument, "$(POD_IP)", "127.0.0.1"));
    }
    expectToScale(command, {"KUBECONFIG=", "KUBERNETES_SERVICE_HOST=127.0.0.1",
                            "KUBERNETES_SERVICE_PORT=" + plane().config().server.port});
  }
  helm({"uninstall", "scaler", "-n", ns});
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
  EXPECT_THAT(mustRun({findProgram("kubectl"), "__complete", "rollscale", "pro"},
                      {"PATH=" + (folder / "prefix/bin") + ":" + k8s::environment("PATH")}),
              ::testing::StartsWith("promote\t"));
  mustRun({"cpack", "--config", buildPath("CPackConfig.cmake"), "-B", folder / "package"});
  mustRun({"sh", "-c", R"(dpkg-deb -x "$0"/package/*.deb "$0"/unpacked)", folder / ""});
  runFrom({folder / "unpacked/usr/bin/kubectl-rollscale"});

  mustRun({"cmake", "-GNinja", "-S", sourcePath("examples/own-strategy"), "-B", folder / "own",
           "-DCMAKE_PREFIX_PATH=" + (folder / "prefix")});
  mustRun({"cmake", "--build", folder / "own"});
  EXPECT_THAT(runProgram({folder / "own/check_strategy"}, {"RC_PARAMS=seed=1 max_success=5000"}).err,
              HasSubstr("Falsifiable"));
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
       {"README.md", "docs/install.md", "docs/history.md", "docs/autoscaler.md", "docs/bounds.md",
        "docs/standalone.md", "docs/survey.md", "docs/explain.md", "docs/lint.md", "docs/prometheus.md",
        "docs/forecast.md", "docs/tune.md", "docs/keda.md", "docs/simulate.md", "docs/pools.md",
        "docs/rollout-aware.md", "docs/operations.md"}) {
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
