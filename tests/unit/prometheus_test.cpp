#include "cli/servers_file.h"
#include "reconciler/metrics/prometheus_answer.h"
#include "reconciler/records/promql.h"
#include "tests/support/process.h"
#include "tests/support/scenes.h"
#include "tests/unit/simulated_operator.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

TEST(QueryOutline, GivesTheSubjectAndHowFarItLooksBack) {
  for (const auto& [query, subject, seconds] : std::vector<std::tuple<std::string, std::string, int>>{
           {R"(sum by (pod) (rate(http_total{path=~"[5m]\"x"}[90s])))", "http_total", 90},
           {"sum(rate(a[1m])) without (b) / on (c) group_left (d) sum(rate(e[2m30s]))", "a", 150},
           {"# not [9m]\nmax_over_time(sum(irate(a[1m] offset 30s))[5m:15s])", "a", 390},
           {"histogram_quantile(0.99, job:latency:rate5m)", "job:latency:rate5m", 0},
           {"vector(1e3) or '", "", 0}}) {
    const QueryOutline outline = outlineOf(query);
    EXPECT_EQ(outline.subject, subject) << query;
    EXPECT_EQ(outline.range.value_or(0s), std::chrono::seconds(seconds)) << query;
  }
}

std::string vectorOf(const std::vector<std::pair<std::string, std::string>>& series,
                     const std::string& more = "") {
  std::string result;
  for (const auto& [labels, value] : series)
    result +=
        fmt::format(R"({}{{"metric":{{{}}},"value":[1.5,"{}"]}})", result.empty() ? "" : ",", labels, value);
  return R"({"status":"success",)" + more + R"("data":{"resultType":"vector","result":[)" + result + "]}}";
}

// Those that Debian's servers do not give are written from their documented formats.
TEST(QueryAnswers, AreMissingUnlessTheyAreWhole) {
  const auto failureOf = [](int status, const std::string& body) {
    return decodeQueryAnswer({.status = status, .body = body}, autoscaling::Scope::Workload, {}).failure;
  };
  EXPECT_EQ(failureOf(200, vectorOf({{"", "1e-3"}}, R"("infos":["might not be a counter"],)")), "");
  EXPECT_THAT(failureOf(200, vectorOf({{"", "1"}}, R"("warnings":["store down"],)")),
              HasSubstr("partial: store down"));
  EXPECT_THAT(failureOf(200, vectorOf({{"", "1"}}, R"("isPartial":true,)")), HasSubstr("partial"));
  EXPECT_THAT(failureOf(200, R"({"status":"success","data":{"resultType":"matrix","result":[]}})"),
              HasSubstr("gives a matrix"));
  EXPECT_THAT(
      failureOf(200,
                R"({"status":"success","data":{"resultType":"vector","result":[{"histogram":[1,{}]}]}})"),
      HasSubstr("histogram"));
  EXPECT_EQ(failureOf(422, R"({"status":"error","errorType":"execution","error":"too many samples"})"),
            "the server answered HTTP 422: too many samples");
  for (const int status : {200, 302, 401})
    EXPECT_THAT(failureOf(status, "<html>secret"),
                ::testing::AllOf(::testing::Ne(""), ::testing::Not(HasSubstr("secret"))));
}

TEST(ServersFile, NamesTheLineOfEachSlip) {
  const Folder folder;
  const auto problemOf = [&](const std::string& fields) -> std::string {
    try {
      cli::readServersFile(folder.write("servers.yaml", "servers:\n  - {name: a, " + fields + "}"));
      return {};
    } catch (const k8s::InputError& error) {
      return error.what();
    }
  };
  const std::string sound = "url: 'http://a:9090/', namespaces: ['*']";
  EXPECT_EQ(problemOf(sound), "");
  for (const auto& [fields, words] : std::vector<std::pair<std::string, std::string>>{
           {"url: 'http://a'", "namespaces: must list"},
           {"url: 'a:9090', namespaces: [a]", "must begin with"},
           {"url: 'http://u:hunter2@a', namespaces: [a]", "may not hold credentials"},
           {sound + ", token: x", "unknown field"},
           {sound + ", username: u", "needs both"},
           {sound + ", caFile: a", "must be https"},
           {sound + ", headers: {'a b': c}", "not the name of a header"},
           {sound + ", headers: {a: '${Namespace}'}", "only placeholder"},
           {fmt::format("{0}}}\n  - {{name: a, {0}", sound), "two servers"}}) {
    EXPECT_THAT(problemOf(fields), ::testing::AllOf(::testing::ContainsRegex("servers.yaml:[23]: "),
                                                    HasSubstr(words), ::testing::Not(HasSubstr("hunter2"))));
  }
}

class Queried : public SimulatedOperator {
 protected:
  Queried() {
    for (const auto& [name, server] : {std::pair("main", &main), {"slow", &slow}}) {
      server->intercept = [this](const k8s::Request& request) {
        ++queries;
        return k8s::Response{.status = 200, .body = answerTo(request)};
      };
      servers[name] = {.api = server, .namespaces = {"*"}};
    }
  }

  void createScaled(const k8s::Key& name, const std::string& metrics, const std::string& more = "") {
    create(deploymentObject(name, 2));
    create(autoscalerObject("Autoscaler", name, "Deployment",
                            "maxReplicas: 20, " + more + "metrics: [" + metrics + "]"));
  }

  sim::Link main{cluster.server, clock, "main"};
  sim::Link slow{cluster.server, clock, "slow"};
  std::function<std::string(const k8s::Request&)> answerTo = [](const auto&) {
    return vectorOf({{"", "200"}});
  };
  int queries = 0;
};

TEST_F(Queried, IdenticalQueriesAreSentOnceUnlessTheServerTellsNamespacesApart) {
  servers["slow"].headers = {{"X-Scope-OrgID", "${namespace}"}};
  for (const char* ns : {"a", "b"}) {
    for (const char* name : {"one", "two"}) {
      createScaled({.ns = ns, .name = name}, queryYaml("jobs", "Workload", "50") + "," +
                                                 queryYaml("jobs", "Workload", "50", "server: slow"));
    }
  }
  start();
  clock.advance(1min);
  EXPECT_EQ(replicasOf("deployments", "two", "b"), 4);
  queries = 0;
  clock.advance(15s);
  EXPECT_EQ(queries, 1 + 2);
}

TEST_F(Queried, ASlowServerDelaysNoOtherMetricAndItsAnswerStillCounts) {
  slow.delayOf = [](const k8s::Request&) { return Duration(8s); };
  answerTo = [](const k8s::Request& request) {
    return vectorOf({{"", request.body.ends_with("own") ? "350" : "200"}});
  };
  for (int index = 0; index < 100; ++index)
    createScaled({.ns = fmt::format("team{}", index % 5), .name = fmt::format("app{}", index)},
                 queryYaml(fmt::format("a{}", index), "Workload", "100", "server: main"));
  createScaled(
      key, queryYaml("own", "Workload", "50", "server: slow") + "," + queryYaml("other", "Workload", "50"));
  start();
  clock.advance(2s);
  EXPECT_EQ(replicasOf("deployments"), 4);
  clock.advance(20s);
  EXPECT_EQ(replicasOf("deployments"), 7);
}

TEST_F(Queried, AFloodOfSlowQueriesIsBounded) {
  slow.delayOf = [](const k8s::Request&) { return Duration(8s); };
  for (int index = 0; index < 200; ++index)
    createScaled({.ns = fmt::format("team{}", index % 10), .name = fmt::format("app{}", index)},
                 queryYaml(fmt::format("a{}", index), "Workload", "100", "server: slow"));
  createScaled(key, queryYaml("other", "Workload", "50"));
  start();
  EXPECT_EQ(replicasOf("deployments"), 4);
  clock.advance(13s);
  EXPECT_EQ(queries, 1 + 48);
}

TEST_F(Queried, PoolsShareOneAnswer) {
  create(deploymentObject({.ns = "shop", .name = "other"}, 2));
  createScaled(key, queryYaml("jobs", "Workload", "25"),
               "pools: [{name: a}, {name: b, targetName: other}], ");
  start();
  clock.advance(1min);
  EXPECT_EQ(replicasOf("deployments") + replicasOf("deployments", "other"), 8);
}

TEST_F(Queried, OnlyItsOwnPodsCountEvenOnceTheyHaveGone) {
  createScaled(key, queryYaml("rate(a[1m])", "Pod", "50"));
  clock.advance(1s);
  std::vector<std::pair<std::string, std::string>> series;
  std::string replicaSet;
  for (const auto& [name, pod] : cluster.server.store.all("pods")) {
    series.emplace_back(R"("pod":")" + name.name + '"', "45");
    series.emplace_back(R"("namespace":"other","pod":")" + name.name + '"', "900");
    replicaSet = name.name.substr(0, name.name.rfind('-'));
  }
  series.emplace_back(R"("pod":")" + replicaSet + "-gone\"", "55");
  series.emplace_back(R"("pod":"web-api-x7k2p")", "900");
  series.emplace_back(R"("pod":"web-api-5d4f-x7k2p")", "900");
  answerTo = [&](const auto&) { return vectorOf(series); };
  start();
  EXPECT_EQ(replicasOf("deployments"), 3) << read("autoscalers", "/status/reason");
  series.push_back(series[0]);
  clock.advance(20s);
  EXPECT_THAT(read("autoscalers", "/status/reason"), HasSubstr("several series for web-"));
}

// With no scale-down window to hide behind, a tidy load of 500 that needs 10 pods changes at 2m.
Scene sceneOf(const std::string& per, const std::string& target, int after) {
  return {.policy =
              "maxReplicas: 200, behavior: {scaleDown: {stabilizationWindowSeconds: 0}}, metrics: [{type: "
              "Prometheus, prometheus: "
              "{server: a, query: 'rate(a[5m])', per: " +
              per + ", target: {" + target + "}}}]",
          .load = fmt::format("[{{at: 0s, requests: 500}}, {{at: 2m, requests: {}}}]", after),
          .pods = "cpuPerRequest: 1m",
          .deployAt = ""};
}

constexpr const char* kAverage = "type: AverageValue, averageValue: 50";
constexpr const char* kLatency = "type: Value, value: 50";

TEST(QueryWindow, NeitherOvershootsNorCompounds) {
  for (const char* per : {"Pod", "Revision", "Workload"}) {
    for (const char* target : {kAverage, kLatency}) {
      const sim::Outcome rising = playOurs(sceneOf(per, target, 1500));
      EXPECT_LE(rangeOfCounts(rising).second, 33) << per << story(rising);
      EXPECT_GE(rising.frames.back().replicas, 28) << per << story(rising);
      const sim::Outcome falling = playOurs(sceneOf(per, target, 200));
      EXPECT_EQ(rangeOfCounts(falling).first, 4) << per << story(falling);
      EXPECT_EQ(rising.summary.directionChanges + falling.summary.directionChanges, 0)
          << per << story(rising) << story(falling);
    }
  }
  EXPECT_GT(rangeOfCounts(playStock(sceneOf("Workload", kLatency, 1500))).second, 45)
      << "the scene must make the HPA compound";
}

TEST(QueryWindow, KeepsTheCountWhileTrafficMoves) {
  for (const char* per : {"Pod", "Revision", "Workload"}) {
    for (const std::string& strategy :
         {canaryYaml(kRouted, {10, 50, 90}, 2), canaryYaml("", {20, 50}, 2), std::string(),
          std::string("blueGreen: {activeService: NAME-main, autoPromotionSeconds: 120}")}) {
      Scene scene = sceneOf(per, kAverage, 490);
      scene.strategy = strategy;
      scene.deployAt = "1m";
      scene.more = "routerDelay: 30s";
      const sim::Outcome outcome = playOurs(scene);
      EXPECT_THAT(rangeOfCounts(outcome), ::testing::Pair(10, 10))
          << per << " " << strategy << story(outcome);
    }
  }
}

TEST(QueryWindow, APinnedCanaryDoesNotStopALatencyFromAddingPods) {
  Scene scene = sceneOf("Workload", kLatency, 1000);
  scene.strategy = canaryYaml(kRouted, {20}, 60, "{setCanaryScale: {replicas: 1}}, ");
  scene.deployAt = "1m";
  const sim::Outcome outcome = playOurs(scene);
  EXPECT_GE(outcome.frames.back().replicas, 16) << story(outcome);
}

TEST(QueryWindow, CountsEachPodOnceAcrossClustersAndWhateverSelectsThem) {
  for (const char* more : {"pools: [{name: a}, {name: b, cluster: east}], ", "podSelection: Labels, "}) {
    Scene scene = sceneOf("Pod", kAverage, 290);
    scene.policy = more + scene.policy;
    if (scene.policy.starts_with("pools")) scene.replicas = 5;
    const sim::Outcome outcome = playOurs(scene);
    EXPECT_THAT(rangeOfCounts(outcome), ::testing::Pair(6, 10)) << more << story(outcome);
  }
}

TEST(QueryWindow, KeepsABrokenCanaryOnTrial) {
  Scene scene = sceneOf("Pod", "type: AverageValue, averageValue: 50m", 500);
  scene.policy.replace(scene.policy.find("a[5m]"), 5, "cpu[1m]");
  scene.strategy = canaryYaml(kRouted, {20}, 60);
  scene.canary = "idleCpu: 150m";
  scene.deployAt = "1m";
  const sim::Outcome outcome = playOurs(scene);
  EXPECT_LE(rangeOfCounts(outcome).second, 23) << story(outcome);
}

}  // namespace
}  // namespace rollscale::testing
