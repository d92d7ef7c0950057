#include "tests/cluster/cluster_test.h"

#include <csignal>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "k8sclient/manifests/files.h"
#include "reconciler/names.h"

namespace rollscale::testing {
namespace {

struct Shared {
  std::unique_ptr<LiveCluster> cluster;
  std::unique_ptr<MetricsApis> metrics;
  std::string installedMode;
  std::string token;
  int namespaces = 0;
};

Shared& shared() {
  static Shared state;
  return state;
}

}  // namespace

LiveCluster::LiveCluster(const Arguments& crds, bool pods)
    : plane(crds),
      controllers(!pods ? nullptr
                        : plane.startControllers("replicaset-controller,deployment-controller",
                                                 {"--kube-api-qps=500", "--kube-api-burst=500"})),
      kubelet(pods ? startKubelet(plane.config()) : startPodlessReplicaSets(plane.config())),
      recorder(plane.config()) {}

void ClusterTest::stopCluster() {
  shared().metrics.reset();
  shared().cluster.reset();
  shared().installedMode.clear();
}

void ClusterTest::startCluster(const Arguments& crds, bool pods) {
  shared().cluster = std::make_unique<LiveCluster>(crds, pods);
}

LiveCluster& ClusterTest::cluster() {
  if (!shared().cluster) startCluster(ownCrds(), true);
  return *shared().cluster;
}

MetricsApis& ClusterTest::metrics() {
  if (!shared().metrics)
    shared().metrics = std::make_unique<MetricsApis>(plane(), k8s::environment("METRICS_SERVER"));
  return *shared().metrics;
}

void ClusterTest::missing(const std::string& what) {
  if (!k8s::environment("CI").empty()) FAIL() << what << " is missing, and CI may not skip";
  GTEST_SKIP() << "*** NOT TESTED: " << what << " is missing. See docs/development.md. ***";
}

void ClusterTest::SetUp() {
  Arguments programs = furtherPrograms();
  programs.insert(programs.begin(), {"etcd", "kube-apiserver", "kube-controller-manager", "kubectl"});
  for (const std::string& program : programs) {
    if (!findProgram(program).empty()) continue;
    missing(program);
    return;
  }
  ns = fmt::format("test-{}", ++shared().namespaces);
  if (usesSharedCluster())
    admin().create(yaml("{apiVersion: v1, kind: Namespace, metadata: {name: " + ns + "}}"));
}

void ClusterTest::TearDown() {
  stopOperators();
  if (HasFailure()) std::cout << "The operators logged:\n" << logs_;
}

Process& ClusterTest::startOperator(const std::string& mode, const Arguments& flags, std::string kubeconfig) {
  if (kubeconfig.empty()) kubeconfig = plane().kubeconfigFor("{token: " + tokenFor(mode) + "}");
  Arguments all{"--mode=" + mode, "-n", ns};
  all.insert(all.end(), flags.begin(), flags.end());
  Process& process = *operators_.emplace_back(launchOperator(kubeconfig, all));
  if (!eventually([&] {
        return process.log().find("listening on") != std::string::npos &&
               fetch(addressOf(process), "/readyz").ok();
      })) {
    throw std::runtime_error("the operator is not ready: " + process.log());
  }
  return process;
}

std::unique_ptr<Process> ClusterTest::launchOperator(const std::string& kubeconfig, const Arguments& flags) {
  Arguments command{buildPath("rollscale"), "run", "--kubeconfig=" + kubeconfig, "--listen=127.0.0.1:0"};
  command.insert(command.end(), flags.begin(), flags.end());
  return std::make_unique<Process>(command);
}

std::string ClusterTest::tokenFor(const std::string& mode) {
  if (std::exchange(shared().installedMode, mode) != mode) shared().token = plane().installRbac(mode);
  return shared().token;
}

// A clean exit also shows that no sanitizer has found anything.
void ClusterTest::stopOperators() {
  for (const auto& process : operators_) {
    const int status = process->stop(SIGTERM);
    EXPECT_LE(status, 0) << process->log();
    logs_ += process->log();
    if (!expectsForbidden) {
      EXPECT_THAT(process->log(), ::testing::Not(::testing::HasSubstr("is forbidden")));
    }
  }
  operators_.clear();
}

void ClusterTest::awaitSamples() {
  const auto countOf = [&](const k8s::Resource& resource) {
    return admin().get(resource.collection(ns)).at("items").as_array().size();
  };
  ASSERT_TRUE(eventually(
      [&] { return countOf(names::podMetrics()) >= std::max<std::size_t>(countOf(names::pods()), 1); }));
}

::testing::AssertionResult logs(const Process& process, const std::string& text) {
  if (eventually([&] { return process.log().find(text) != std::string::npos; }))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "it never logged \"" << text << '"';
}

std::string addressOf(const Process& rollscale) {
  const std::string log = rollscale.log();
  const std::size_t start = log.find("127.0.0.1:", log.find("listening on"));
  return log.substr(start, log.find_first_of("\"\n", start) - start);
}

std::string ClusterTest::helm(Arguments arguments) {
  arguments.insert(arguments.begin(), {findProgram("helm"), "--kubeconfig=" + plane().kubeconfig()});
  return mustRun(arguments);
}

Result ClusterTest::cli(Arguments arguments) {
  arguments.insert(arguments.end(), {"--kubeconfig=" + plane().kubeconfig(), "-n", ns});
  return runRollscale(arguments);
}

std::string ClusterTest::rolloutPath(const std::string& name) const {
  return names::rollouts().object({.ns = ns, .name = name});
}

std::string ClusterTest::autoscalerPath(const std::string& name) const {
  return names::autoscalers().object({.ns = ns, .name = name});
}

void ClusterTest::createRollout(Count replicas, const std::string& strategy, const std::string& name) {
  for (const boost::json::value& object : rolloutObjects({.ns = ns, .name = name}, replicas, strategy))
    admin().create(object);
}

void ClusterTest::deploy(const std::string& image, const std::string& name) {
  admin().patch(rolloutPath(name), "spec: {template: " + podTemplateYaml(name, image) + "}");
}

void ClusterTest::scale(Count replicas, const std::string& name) {
  admin().patch(rolloutPath(name) + "/scale", fmt::format("spec: {{replicas: {}}}", replicas));
}

std::string ClusterTest::field(const std::string& pointer, const std::string& name) {
  return at(admin().get(rolloutPath(name)), pointer);
}

Sizes ClusterTest::sizes(const std::string& name) {
  return sizesOf(admin(), {.ns = ns, .name = name});
}

Sizes sizesOf(Client& client, const k8s::Key& rollout) {
  const boost::json::value list =
      client.get(names::replicaSets().collection(rollout.ns) + "?labelSelector=app%3D" + rollout.name);
  std::map<int, Count> byRevision;
  for (const k8s::Field& set : k8s::Field(list)["items"].items()) {
    byRevision[std::stoi(set["metadata"]["annotations"][names::kRevisionAnnotation].text())] =
        set["spec"]["replicas"].integer().value_or(1);
  }
  Sizes sizes;
  for (const auto& [revision, size] : byRevision) sizes.push_back(size);
  return sizes;
}

std::string ClusterTest::conditionReason(const std::string& type, const std::string& name) {
  const boost::json::value autoscaler = admin().get(autoscalerPath(name));
  for (const k8s::Field& condition : k8s::Field(autoscaler)["status"]["conditions"].items()) {
    if (condition["type"].text() == type) return condition["reason"].text();
  }
  return {};
}

std::vector<std::string> ClusterTest::eventMessages(const std::string& reason) {
  const boost::json::value list =
      admin().get("/api/v1/namespaces/" + ns + "/events?fieldSelector=reason%3D" + reason);
  std::vector<std::string> messages;
  for (const k8s::Field& event : k8s::Field(list)["items"].items())
    messages.push_back(event["message"].text());
  return messages;
}

::testing::AssertionResult ClusterTest::reaches(const Sizes& wanted, const std::string& name) {
  if (eventually([&] { return sizes(name) == wanted; })) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << fmt::format("the sizes are {}, not {}; status: {}", sizes(name), wanted, field("/status", name));
}

::testing::AssertionResult ClusterTest::reachesPhase(const std::string& phase, const std::string& name) {
  const auto isThere = [&] {
    const boost::json::value rollout = admin().get(rolloutPath(name));
    return at(rollout, "/status/phase") == phase &&
           at(rollout, "/status/observedGeneration") == at(rollout, "/metadata/generation");
  };
  if (eventually(isThere)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "it is not " << phase << "; status: " << field("/status", name);
}

void ClusterTest::stageRelease(Count replicas, const std::string& strategy, const std::string& name) {
  startOperator("standalone");
  createRollout(replicas, strategy, name);
  ASSERT_TRUE(reachesPhase("Healthy", name));
  deploy("app:2", name);
  ASSERT_TRUE(reachesPhase("Paused", name));
  recorder().awaitQuiet(Duration(500));
  stopOperators();
}

void ClusterTest::routeTraffic(Count weight, const std::string& name) {
  admin().patch(rolloutPath(name), "spec: {strategy: {canary: {trafficRouting: {smi: {}}}}}");
  admin().patch(rolloutPath(name) + "/status",
                fmt::format("status: {{canary: {{weights: {{canary: {{weight: {}, podTemplateHash: '{}'}}, "
                            "stable: {{weight: {}, podTemplateHash: '{}'}}}}}}}}",
                            weight, field("/status/currentPodHash", name), 100 - weight,
                            field("/status/stableRS", name)));
}

std::vector<std::string> describeResizes(const std::vector<Recorder::Entry>& entries) {
  std::vector<std::string> lines;
  lines.reserve(entries.size());
  for (const Recorder::Entry& entry : entries)
    lines.push_back(fmt::format("{} {} {}", entry.key.name, entry.sizeBefore, entry.size));
  return lines;
}

}  // namespace rollscale::testing

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  rollscale::testing::ClusterTest::isolated = rollscale::testing::enterPrivateNetwork();
  const int status = RUN_ALL_TESTS();
  rollscale::testing::ClusterTest::stopCluster();
  constexpr int kSkipped = 77;
  return status == 0 && ::testing::UnitTest::GetInstance()->successful_test_count() == 0 ? kSkipped : status;
}
