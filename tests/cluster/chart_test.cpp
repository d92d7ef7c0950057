#include <csignal>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "k8sclient/manifests/yaml_reader.h"
#include "reconciler/names.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Chart : public ClusterTest {
 protected:
  [[nodiscard]] Arguments furtherPrograms() const override { return {"helm"}; }

  static void createNamespace(const std::string& name) {
    admin().create(yaml("{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}"));
  }
  static std::unique_ptr<Process> runAs(const std::string& home, const std::string& account) {
    return launchOperator(
        plane().kubeconfigFor("{token: " + plane().serviceAccountToken(home, account) + "}"),
        {"--leader-elect=false"});
  }
  bool can(const std::string& user, const std::string& verb, const std::string& resource) {
    return runProgram({findProgram("kubectl"), "--kubeconfig=" + plane().kubeconfig(), "auth", "can-i", verb,
                       resource, "-n", ns, "--as=" + user})
               .status == 0;
  }
  std::string sizeOf(const std::string& plural, const std::string& name) {
    return at(admin().get(fmt::format("/apis/apps/v1/namespaces/{}/{}/{}", ns, plural, name)),
              "/spec/replicas");
  }

  Folder folder;
};

// Helm must find no CRDs of ours there.
class ChartOnAnEmptyCluster : public Chart {
 protected:
  [[nodiscard]] bool usesSharedCluster() const override { return false; }
  void SetUp() override {
    Chart::SetUp();
    if (IsSkipped() || HasFailure()) return;
    stopCluster();
    startCluster({sourcePath("manifests/rollout-crd")}, true);
    createNamespace(ns);
    createNamespace("system");
    admin().patch("/api/v1/namespaces/system",
                  "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}");
  }
  void TearDown() override {
    Chart::TearDown();
    stopCluster();
  }

  static void awaitCrds() { plane().kubectl({"wait", "--for=condition=Established", "crd", "--all"}); }
};

TEST_F(ChartOnAnEmptyCluster, InstallsScalesAndUninstalls) {
  helm({"install", "scaler", sourcePath("manifests"), "-n", "system", "--wait", "--set",
        "priorityClass.create=true,podDisruptionBudget.enabled=true,grafanaDashboard.enabled=true"});
  const boost::json::value pod = admin().get(names::pods().collection("system")).at("items").at(0);
  EXPECT_EQ(at(pod, "/spec/priority"), "1000000");
  EXPECT_EQ(at(pod, "/spec/topologySpreadConstraints/1/topologyKey"), "topology.kubernetes.io/zone");
  // OpenShift's restricted policy refuses any of these outside the namespace's own range.
  EXPECT_THAT(at(pod, "/spec"), Not(::testing::ContainsRegex("runAsUser|runAsGroup|fsGroup")));
  EXPECT_EQ(
      at(admin().get("/apis/policy/v1/namespaces/system/poddisruptionbudgets/scaler"),
         "/spec/selector/matchLabels"),
      at(admin().get("/apis/apps/v1/namespaces/system/deployments/scaler"), "/spec/selector/matchLabels"));
  EXPECT_EQ(at(admin().get("/api/v1/namespaces/system/configmaps/scaler"), "/data/rollscale.json"),
            k8s::readFile(sourcePath("manifests/monitoring/dashboard.json")));
  EXPECT_FALSE(can("system:serviceaccount:system:scaler", "get", "secrets"));

  awaitCrds();
  admin().create(deploymentObject({.ns = ns, .name = "web"}, 1));
  admin().create(autoscalerObject("Autoscaler", {.ns = ns, .name = "web"}, "Deployment",
                                  "minReplicas: 2, maxReplicas: 5"));
  const auto process = runAs("system", "scaler");
  EXPECT_TRUE(eventually([&] { return sizeOf("deployments", "web") == "2"; })) << process->log();

  helm({"upgrade", "scaler", sourcePath("manifests"), "-n", "system", "--set",
        "mode=standalone,members.secretName=members,members.clusters.east={shop}"});
  helm({"uninstall", "scaler", "-n", "system"});
  EXPECT_THAT(plane().kubectl({"get", "clusterroles,clusterrolebindings,priorityclasses", "-o", "name"}),
              Not(::testing::ContainsRegex("[-/]scaler")));
  EXPECT_EQ(sizeOf("deployments", "web"), "2");
  EXPECT_TRUE(admin().send({.path = autoscalerPath()}).ok());
}

TEST_F(ChartOnAnEmptyCluster, UpgradesFromTheFirstReleaseWithItsAutoscalers) {
  mustRun({"tar", "-xf", sourcePath("tests/cases/0.1.0/chart.tgz"), "-C", folder / ""});
  if (kubernetesMinorVersion() == 29) {
    // It could be installed there only without the rule that adds up the pools' minimums.
    boost::json::value crd = yaml(k8s::readFile(folder / "rollscale/crds/autoscaler.yaml"));
    crd.at_pointer("/spec/versions/0/schema/openAPIV3Schema/properties/spec/x-kubernetes-validations")
        .as_array()
        .pop_back();
    folder.write("rollscale/crds/autoscaler.yaml", boost::json::serialize(crd));
  }
  helm({"install", "scaler", folder / "rollscale", "-n", "system", "--set", "logFormat=json"});
  awaitCrds();
  for (const char* name : {"web", "tier-a", "tier-b"})
    admin().create(deploymentObject({.ns = ns, .name = name}, 4));
  std::map<std::string, boost::json::value> specs;
  for (boost::json::value& stored :
       k8s::parseYaml(k8s::readFile(sourcePath("tests/cases/0.1.0/autoscalers.yaml")))) {
    stored.at("metadata").as_object()["namespace"] = ns;
    const std::string name = at(stored, "/metadata/name");
    specs[name] = admin().create(stored).at("spec");
    admin().patch(autoscalerPath(name) + "/status", "status: " + at(stored, "/status"));
  }

  plane().kubectl({"apply", "-f", sourcePath("manifests/crds")});
  helm({"upgrade", "scaler", sourcePath("manifests"), "-n", "system", "--reuse-values", "--wait"});
  EXPECT_THAT(at(admin().get("/apis/apps/v1/namespaces/system/deployments/scaler"), "/spec/template/spec"),
              ::testing::AllOf(HasSubstr("--log-format=json"), Not(HasSubstr("runAsUser")),
                               HasSubstr("runAsNonRoot")));
  awaitCrds();
  // Each is at twice its target, so it doubles.
  metrics().setUsage(ns, [](const auto& pod, const auto& all) {
    return MetricsApis::Usage{.cpuMilli =
                                  400 / std::ranges::count(all, pod.labels, &MetricsApis::Pod::labels)};
  });
  const auto process = runAs("system", "scaler");
  for (const char* name : {"web", "tier-a", "tier-b"})
    EXPECT_TRUE(eventually([&] { return sizeOf("deployments", name) == "8"; })) << name << process->log();
  for (const auto& [name, spec] : specs) {
    EXPECT_EQ(admin().get(autoscalerPath(name)).at("spec"), spec);
    EXPECT_TRUE(admin().send({.path = names::checkpoints().object({.ns = ns, .name = name})}).ok());
  }
  EXPECT_EQ(process->stop(SIGTERM), 0);
  EXPECT_THAT(process->log(), Not(HasSubstr("is forbidden")));
  helm({"uninstall", "scaler", "-n", "system"});
  EXPECT_EQ(admin().get(names::autoscalers().collection(ns)).at("items").as_array().size(), specs.size());
}

TEST_F(Chart, TeamsGetAutoscalersWithTheirOrdinaryRoles) {
  helm({"install", "scaler", sourcePath("manifests"), "-n", ns, "--set", "replicas=0"});
  const auto aggregator = plane().startControllers("clusterrole-aggregation-controller");
  for (const std::string role : {"view", "edit", "admin"}) {
    plane().kubectl({"-n", ns, "create", "rolebinding", role, "--clusterrole=" + role, "--user=" + role});
    ASSERT_TRUE(eventually([&] { return can(role, "watch", "autoscalers.rollscale.dev"); })) << role;
    EXPECT_TRUE(can(role, "get", "autoscalercheckpoints.rollscale.dev")) << role;
    EXPECT_EQ(can(role, "patch", "autoscalers.rollscale.dev"), role != "view") << role;
    EXPECT_FALSE(can(role, "patch", "autoscalercheckpoints.rollscale.dev")) << role;
  }
  helm({"uninstall", "scaler", "-n", ns});
}

TEST_F(Chart, MountsTheServersAndTheirFilesWhereTheOperatorReadsThem) {
  const Certificate reader = makeCertificate(folder, "reader", "DNS:reader");
  std::mutex mutex;
  std::string seen;
  const TestServer server(plane().certificate(), [&](Exchange& exchange) {
    const std::scoped_lock lock(mutex);
    seen = fmt::format("{} {} {} {} {} {}", exchange.method, exchange.target, exchange.clientName,
                       exchange.headers["authorization"], exchange.headers["x-scope-orgid"], exchange.body);
    exchange.reply(
        {.status = 200, .body = R"({"status":"success","data":{"resultType":"scalar","result":[1,"140"]}})"});
  });
  const std::map<std::string, std::string> secret{{"ca.crt", k8s::readFile(plane().certificate().file)},
                                                  {"tls.crt", k8s::readFile(reader.file)},
                                                  {"tls.key", k8s::readFile(reader.keyFile)},
                                                  {"password", "p\n"}};
  helm(
      {"install", "scaler", sourcePath("manifests"), "-n", ns, "--set", "replicas=0", "-f",
       folder.write(
           "values.yaml",
           fmt::format(
               R"(prometheus: {{secrets: [reader], servers: [{{name: main, url: "https://localhost:{}/prefix",
  namespaces: ["*"], caFile: reader/ca.crt, certFile: reader/tls.crt, keyFile: reader/tls.key, username: u, passwordFile: reader/password,
  headers: {{X-Scope-OrgID: "team-${{namespace}}"}}}}]}})",
               server.port()))});

  // What the kubelet would put in the container.
  const boost::json::value pod =
      admin().get("/apis/apps/v1/namespaces/" + ns + "/deployments/scaler").at_pointer("/spec/template/spec");
  const std::string config =
      at(admin().get("/api/v1/namespaces/" + ns + "/configmaps/" + at(pod, "/volumes/0/configMap/name")),
         "/data/servers.yaml");
  const std::string file = folder.write("root" + at(pod, "/containers/0/volumeMounts/0/mountPath"), config);
  EXPECT_EQ(at(pod, "/volumes/1/secret/secretName"), "reader");
  for (const auto& [key, value] : secret)
    folder.write(fmt::format("root{}/{}", at(pod, "/containers/0/volumeMounts/1/mountPath"), key), value);
  EXPECT_THAT(at(pod, "/containers/0/args"),
              HasSubstr("--prometheus-servers=" + at(pod, "/containers/0/volumeMounts/0/mountPath")));
  helm({"uninstall", "scaler", "-n", ns});

  admin().create(deploymentObject({.ns = ns, .name = "web"}, 2));
  admin().create(autoscalerObject("Autoscaler", {.ns = ns, .name = "web"}, "Deployment",
                                  "maxReplicas: 5, metrics: [" + queryYaml("a+b&c", "Workload", "50") + "]"));
  startOperator("sidecar", {"--prometheus-servers=" + file});
  EXPECT_TRUE(eventually([&] { return sizeOf("deployments", "web") == "3"; }));
  const std::scoped_lock lock(mutex);
  EXPECT_EQ(seen,
            "POST /prefix/api/v1/query?timeout=9s&partial_response=false&deny_partial_response=1 reader "
            "Basic dTpw team-" +
                ns + " query=a%2Bb%26c");
}

TEST_F(Chart, TheSidecarComponentCannotFailAProbeAndScalesEachKind) {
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

  const k8s::Key api{.ns = ns, .name = "api"};
  const k8s::Key store{.ns = ns, .name = "store"};
  boost::json::value set = deploymentObject(store, 1);
  set.at("kind") = "StatefulSet";
  admin().create(set);
  admin().create(deploymentObject(api, 1));
  createRollout(1, kCanary);
  for (const auto& [key, kind] :
       {std::pair(api, "Deployment"), {store, "StatefulSet"}, {{.ns = ns, .name = "web"}, "Rollout"}})
    admin().create(autoscalerObject("Autoscaler", key, kind, "minReplicas: 2, maxReplicas: 3"));
  // It has none of Argo's own rights.
  plane().kubectl({"-n", "argo-rollouts", "create", "serviceaccount", "argo-rollouts"});
  const auto process = runAs("argo-rollouts", "argo-rollouts");
  EXPECT_TRUE(eventually([&] {
    return sizeOf("deployments", "api") == "2" && sizeOf("statefulsets", "store") == "2" &&
           field("/spec/replicas") == "2";
  }));
  EXPECT_THAT(process->log(), Not(HasSubstr("is forbidden")));
}

}  // namespace
}  // namespace rollscale::testing
