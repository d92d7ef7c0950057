#include <csignal>

#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "reconciler/names.h"
#include "tests/cluster/cluster_test.h"
#include "tests/cluster/fault_proxy.h"
#include "tests/cluster/promises.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

class Survival : public ClusterTest {
 protected:
  void startBehindProxy() {
    proxy = std::make_unique<FaultProxy>(plane().certificate(), plane().config());
    stageRelease(10, kCanary);
    rollscale = &startOperator(
        "standalone", {}, plane().kubeconfigFor("{token: " + tokenFor("standalone") + "}", proxy->url()));
  }

  void TearDown() override {
    if (!IsSkipped() && !HasFatalFailure()) {
      recorder().awaitQuiet();
      EXPECT_TRUE(
          keptAvailable(recorder().since(0, ns), [](Count replicas) { return replicas - (replicas / 4); }));
    }
    ClusterTest::TearDown();
  }

  void expectToFollow(std::initializer_list<Count> counts) {
    for (const Count replicas : counts) {
      scale(replicas);
      ASSERT_TRUE(reaches({replicas * 4 / 5, replicas / 5}));
    }
  }

  static std::string metricLine(const Process& process, const std::string& name) {
    const std::string page = fetch(addressOf(process), "/metrics").body;
    const std::size_t start = page.find("\n" + name);
    return start == std::string::npos ? "" : page.substr(start + 1, page.find('\n', start + 1) - start - 1);
  }
  static bool leads(const Process& process) {
    return metricLine(process, "rollscale_leader") == "rollscale_leader 1";
  }

  std::unique_ptr<FaultProxy> proxy;
  Process* rollscale = nullptr;
};
// These disturb the control plane itself, or take long, so they run in processes of their own.
class Outage : public Survival {};
class Silence : public Survival {};

TEST_F(Survival, StreamsCutAtAnyByte) {
  startBehindProxy();
  proxy->cuttingStreams = true;
  expectToFollow({15, 5, 20});
  proxy->cuttingStreams = false;
  EXPECT_GT(proxy->faults, 2);
}

TEST_F(Survival, AStormOf429s) {
  startBehindProxy();
  proxy->throttlePercent = 40;
  expectToFollow({20, 10, 15});
  proxy->throttlePercent = 0;
  EXPECT_GT(proxy->faults, 0);
  EXPECT_NE(metricLine(*rollscale, R"(rollscale_api_errors_total)"), "rollscale_api_errors_total 0");
}

TEST_F(Survival, WritesAppliedWithTheirRepliesLost) {
  startBehindProxy();
  proxy->repliesToLose = 6;
  expectToFollow({20, 5, 15});
  EXPECT_EQ(proxy->faults, 6);
}

TEST_F(Survival, ARolloutRecreatedUnderItsNameWhileWeWereAway) {
  startBehindProxy();
  proxy->refusing = true;
  admin().remove(rolloutPath());
  // There is no garbage collector here, so the old Rollout's ReplicaSets stay, and must be left alone.
  boost::json::value again = rolloutObjects({.ns = ns, .name = "web"}, 3, kCanary).back();
  again.at("spec").at("template") = yaml(podTemplateYaml("web", "app:3"));
  admin().create(again);
  const k8s::Version before = recorder().awaitQuiet();
  proxy->refusing = false;
  ASSERT_TRUE(reachesPhase("Healthy"));
  EXPECT_THAT(describeResizes(recorder().resizesSince(before, ns)),
              ::testing::ElementsAre("web-" + field("/status/stableRS") + " 0 3"));
}

TEST_F(Survival, AnUndecodableObjectAffectsOnlyItself) {
  stageRelease(10, kCanary);
  createRollout(1, kCanary, "odd");
  admin().patch(rolloutPath("odd") + "/status", "status: {currentStepIndex: [1]}");
  const Process& process = startOperator("standalone");
  expectToFollow({15});
  EXPECT_TRUE(logs(process, "status.currentStepIndex: expected a whole number"));
}

TEST_F(Survival, AMissingRuleIsNamed) {
  expectsForbidden = true;
  stageRelease(10, kCanary);
  const Process& process =
      startOperator("standalone", {}, plane().kubeconfigFor("{token: " + tokenFor("sidecar") + "}"));
  scale(15);
  EXPECT_TRUE(logs(process, R"(cannot patch resource "rollouts/status" in API group "argoproj.io")"));
  EXPECT_THAT(process.log(), ::testing::Not(HasSubstr(tokenFor("sidecar"))));
}

TEST_F(Survival, LeadersAreStoppedKilledAndFrozen) {
  stageRelease(10, kCanary);
  const Arguments flags{"--leader-elect", "--lease=rollscale/rollscale"};
  Process& first = startOperator("standalone", flags);
  ASSERT_TRUE(eventually([&] { return leads(first); }));
  Process& second = startOperator("standalone", flags);
  expectToFollow({15});
  EXPECT_EQ(metricLine(second, R"(rollscale_api_requests_total{method="PATCH")"), "");

  const auto stopped = std::chrono::steady_clock::now();
  EXPECT_EQ(first.stop(SIGTERM), 0);
  ASSERT_TRUE(eventually([&] { return leads(second); }, std::chrono::seconds(10)))
      << "the Lease was left to expire";
  RecordProperty("handOverMilliseconds",
                 static_cast<int>((std::chrono::steady_clock::now() - stopped) / Duration(1)));

  Process& third = startOperator("standalone", flags);
  recorder().awaitQuiet();
  const std::string writes = metricLine(second, R"(rollscale_api_requests_total{method="PATCH")");
  second.signal(SIGSTOP);
  expectToFollow({5});
  second.signal(SIGCONT);
  expectToFollow({10});
  EXPECT_FALSE(leads(second));
  EXPECT_EQ(metricLine(second, R"(rollscale_api_requests_total{method="PATCH")"), writes);

  third.stop(SIGKILL);
  expectToFollow({20});
}

TEST_F(Silence, AHalfOpenConnectionIsNoticed) {
  startBehindProxy();
  sleepFor(std::chrono::seconds(1));
  proxy->silenceWatches();
  scale(20);
  EXPECT_TRUE(eventually([&] { return sizes() == Sizes{16, 4}; }, std::chrono::seconds(150)));
  EXPECT_TRUE(logs(*rollscale, "no answer in time"));
}

TEST_F(Outage, ApiServerAndEtcdRestart) {
  stageRelease(10, kCanary);
  startOperator("standalone");
  plane().stopApiServer();
  plane().restartEtcd();
  plane().startApiServer();
  // While it starts, the API server refuses what it will allow once it has read the roles.
  expectsForbidden = true;
  expectToFollow({20, 10});
}

TEST_F(Outage, HistoryIsCompactedWhileWeAreAway) {
  startBehindProxy();
  admin().create(
      autoscalerObject("Autoscaler", {.ns = ns, .name = "web"}, "Rollout", "maxReplicas: 50, dryRun: true"));
  ASSERT_TRUE(
      eventually([&] { return !metricLine(*rollscale, "rollscale_autoscaler_current_replicas{").empty(); }));
  // Only a watch that has lasted is resumed, and so meets the 410.
  sleepFor(std::chrono::seconds(2));
  proxy->refusing = true;
  admin().remove(autoscalerPath());
  scale(20);
  const std::string version = at(admin().get(names::rollouts().collection(ns)), "/metadata/resourceVersion");
  mustRun({findProgram("etcdctl"), "--endpoints=" + plane().etcdUrl(), "compact", version});
  plane().stopApiServer();
  plane().startApiServer();
  proxy->refusing = false;
  EXPECT_TRUE(reaches({16, 4}));
  EXPECT_TRUE(logs(*rollscale, "too old resource version"));
  EXPECT_TRUE(
      eventually([&] { return metricLine(*rollscale, "rollscale_autoscaler_current_replicas{").empty(); }));
}

TEST_F(Outage, TokensAndCertificatesRotate) {
  expectsForbidden = true;
  stageRelease(10, kCanary);
  stageRelease(10, kCanary, "api");
  admin().patch(rolloutPath("api"), "metadata: {labels: {by: certificate}}");
  const Folder& folder = plane().folder();
  const auto useCertificate = [&](const std::string& name) {
    for (const char* part : {".crt", ".key"})
      folder.write(std::string("current") + part, k8s::readFile(folder / (name + part)));
  };
  useCertificate("first");
  folder.write("tokens.csv", "admin,admin,1,system:masters\nold,old,2,system:masters\n");
  plane().stopApiServer();
  plane().startApiServer();
  folder.write("token", "old");
  startOperator("standalone", {"-l", "!by"}, plane().kubeconfigFor("{tokenFile: token}"));
  startOperator("standalone", {"-l", "by"},
                plane().kubeconfigFor("{client-certificate: current.crt, client-key: current.key}"));

  plane().stopApiServer();
  // From here on the server knows neither the first certificate nor the token that the operator began with.
  folder.write("clients.crt", k8s::readFile(folder / "second.crt"));
  folder.write("tokens.csv", "admin,admin,1,system:masters\nfresh,fresh,2,system:masters\n");
  plane().startApiServer();
  folder.write("token", "fresh");
  useCertificate("second");
  scale(20, "api");
  expectToFollow({20});
  EXPECT_TRUE(reaches({16, 4}, "api"));
}

// ROLLSCALE_SOAK_MINUTES says for how long.
class Soak : public ClusterTest {};
TEST_F(Soak, HoldsMemoryAndDescriptorsFlat) {
  const std::string minutes = k8s::environment("ROLLSCALE_SOAK_MINUTES");
  if (minutes.empty()) GTEST_SKIP() << "ROLLSCALE_SOAK_MINUTES is not set";
  constexpr int kFleet = 12;
  metrics().setUsage(ns, [](const auto&, const auto& all) {
    return MetricsApis::Usage{.cpuMilli = 40 + (std::ssize(all) * 37 % 90)};
  });
  const Process& process = startOperator("standalone");
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::pair<double, Count>> readings;
  for (int round = 0; std::ssize(readings) < std::stoi(minutes); ++round) {
    const std::string name = fmt::format("r{}", round);
    createRollout(2, round % 2 == 0 ? kBlueGreen : kCanary, name);
    admin().create(autoscalerObject("Autoscaler", {.ns = ns, .name = name}, "Rollout", "maxReplicas: 4"));
    if (round >= 4) deploy("app:2", fmt::format("r{}", round - 4));
    if (round >= 6) scale(1 + (round % 4), fmt::format("r{}", round - 6));
    if (round >= 8)
      admin().patch(rolloutPath(fmt::format("r{}", round - 8)) + "/status",
                    round % 3 == 0 ? "status: {abort: true}" : "status: {promoteFull: true}");
    if (const std::string old = fmt::format("r{}", round - kFleet); round >= kFleet) {
      for (const std::string& path : {autoscalerPath(old), rolloutPath(old),
                                      names::services().object({.ns = ns, .name = old + "-main"}),
                                      names::services().object({.ns = ns, .name = old + "-next"})})
        admin().remove(path);
      for (const k8s::Resource& resource : {names::replicaSets(), names::pods()})
        admin().remove(resource.collection(ns) + "?labelSelector=app%3D" + old);
    }
    sleepFor(std::chrono::seconds(2));
    if (std::chrono::steady_clock::now() - start < std::chrono::minutes(readings.size() + 1)) continue;
    readings.emplace_back(process.statusFigure("VmRSS") / 1024, process.openFiles());
    std::cout << fmt::format("minute {}: {} Rollouts so far, {:.2f} MiB, {} descriptors", readings.size(),
                             round, readings.back().first, readings.back().second)
              << '\n'
              << std::flush;
  }
  const auto& [memory, descriptors] = readings[readings.size() / 4];
  EXPECT_LT(readings.back().first, memory + 1);
  EXPECT_LT(readings.back().second, descriptors + 8);
}

}  // namespace
}  // namespace rollscale::testing
