#include "tests/support/prometheus.h"

#include <csignal>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "k8sclient/objects/parsed_json.h"
#include "reconciler/names.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// The parameter is the server's program.
class Queries : public ClusterTest, public ::testing::WithParamInterface<const char*> {
 protected:
  [[nodiscard]] Arguments furtherPrograms() const override { return {GetParam()}; }

  void SetUp() override {
    ClusterTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    exporter_.emplace([this, config = plane().config()] { return counters(config); });
    server.emplace(exporter_->address(), Prometheus::Settings{.program = GetParam()});
    serversFlag =
        "--prometheus-servers=" + plane().folder().write("servers.yaml", fmt::format(R"(servers:
  - {{name: main, url: "http://{0}", namespaces: [{1}]}}
  - {{name: theirs, url: "http://{0}", namespaces: [other]}}
  - {{name: enforcing, url: "http://{0}", namespaces: ["*"], parameters: {{extra_label: "namespace=${{namespace}}"}}}})",
                                                                                     server->address(), ns));
  }

  // The pods of an app, or of one revision of it, share this much a second.
  void setLoad(const std::string& group, double load) {
    const std::scoped_lock lock(mutex_);
    loads_[group] = load;
  }
  void autoscale(const std::string& name, const std::string& metric, const std::string& kind = "Deployment") {
    admin().create(autoscalerObject(
        "Autoscaler", {.ns = ns, .name = name}, kind,
        "maxReplicas: 30, behavior: {scaleDown: {stabilizationWindowSeconds: 0}}, metrics: [" + metric +
            "]"));
  }
  std::string rateOf(const std::string& app, const std::string& by) {
    return fmt::format(R"(sum by ({}) (rate(work_total{{namespace="{}",app="{}"}}[8s])))", by, ns, app);
  }
  std::string sizeOf(const std::string& name) {
    return at(admin().get("/apis/apps/v1/namespaces/" + ns + "/deployments/" + name), "/spec/replicas");
  }
  ::testing::AssertionResult says(const std::string& name, const std::string& words) {
    const auto reason = [&] { return at(admin().get(autoscalerPath(name)), "/status/reason"); };
    if (eventually([&] { return reason().find(words) != std::string::npos; }))
      return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << name << " says: " << reason();
  }
  void awaitRate(const std::string& app, double rate) {
    ASSERT_TRUE(eventually([&] {
      const std::vector<double> values = server->query(rateOf(app, "app"));
      return values.size() == 1 && std::abs((values[0] / rate) - 1) < 0.01;
    }));
  }

  std::string serversFlag;

 private:
  std::string counters(const k8s::Config& config) {
    const k8s::Response list =
        Client(config).send({.path = names::pods().collection(ns), .metadataOnly = true});
    if (!list.ok()) return {};
    const k8s::ParsedJson pods(list.body);
    const std::scoped_lock lock(mutex_);
    const Time now = wallClock();
    const double seconds = std::chrono::duration<double>(now - std::exchange(countedAt_, now)).count();
    std::map<std::string, std::vector<std::string>> seriesByGroup;
    for (const k8s::Field& pod : pods["items"].items()) {
      const k8s::Field labels = pod["metadata"]["labels"];
      const std::string hash = labels[names::kHashLabel].text() + labels[names::kDeploymentHashLabel].text();
      seriesByGroup[loads_.contains(hash) ? hash : labels["app"].text()].push_back(
          fmt::format(R"(work_total{{namespace="{}",app="{}",pod="{}",pod_template_hash="{}"}})", ns,
                      labels["app"].text(), pod["metadata"]["name"].text(), hash));
    }
    std::string lines = "work_elsewhere{namespace=\"other\"} 1\n";
    for (const auto& [group, all] : seriesByGroup) {
      // A counter begins at 0, as it does in a new process.
      for (const std::string& series : all) {
        const auto [counter, isNew] = counters_.try_emplace(series, 0);
        if (!isNew) counter->second += loads_[group] * seconds / static_cast<double>(all.size());
        lines += fmt::format("{} {} {}\n", series, counter->second, now.time_since_epoch().count());
      }
    }
    return lines;
  }

  std::mutex mutex_;
  std::map<std::string, double> loads_;
  std::map<std::string, double> counters_;
  Time countedAt_;
  std::optional<Exporter> exporter_;

 protected:
  std::optional<Prometheus> server;
};

TEST_P(Queries, EachScopeScalesAndACostlierCanaryIsSizedByItsOwnFigure) {
  for (const std::string name : {"by-pod", "by-revision"}) {
    stageRelease(10, kCanary, name + "-canary");
    routeTraffic(20, name + "-canary");
    // All the traffic would cost stable 385 and the canary 770, or 15.4 pods. The 462 of today ask for 10.
    setLoad(field("/status/stableRS", name + "-canary"), 0.8 * 385);
    setLoad(field("/status/currentPodHash", name + "-canary"), 0.2 * 770);
  }
  const std::map<std::string, std::pair<std::string, std::string>> scopes{
      {"by-pod", {"Pod", "pod"}},
      {"by-revision", {"Revision", "pod_template_hash"}},
      {"whole", {"Workload", "app"}}};
  for (const std::string name : {"by-pod", "by-revision", "whole", "barred"}) {
    admin().create(deploymentObject({.ns = ns, .name = name}, 2));
    setLoad(name, 180);
  }
  startOperator("standalone", {serversFlag});
  for (const std::string name : {"by-pod-canary", "by-revision-canary"}) ASSERT_TRUE(reaches({10, 2}, name));
  sleepFor(std::chrono::seconds(13));
  awaitRate("whole", 180);
  awaitRate("by-revision-canary", 462);

  for (const auto& [name, scope] : scopes) {
    autoscale(name, queryYaml(rateOf(name, scope.second), scope.first, "50"));
    if (name != "whole")
      autoscale(name + "-canary", queryYaml(rateOf(name + "-canary", scope.second), scope.first, "50"),
                "Rollout");
  }
  autoscale("barred", queryYaml(rateOf("barred", "app"), "Workload", "50", "server: theirs"));
  for (const auto& [name, scope] : scopes)
    EXPECT_TRUE(eventually([&] { return sizeOf(name) == "4"; })) << name;
  for (const std::string name : {"by-pod-canary", "by-revision-canary"})
    EXPECT_TRUE(eventually([&] { return sizes(name) == Sizes{15, 3} || sizes(name) == Sizes{16, 4}; }))
        << name;
  EXPECT_TRUE(says("barred", R"(the server "theirs" does not allow namespace )" + ns));

  // The windows fill with the new pods, and nothing overshoots or falls back meanwhile.
  const k8s::Version scaled = recorder().awaitQuiet();
  for (int second = 0; second < 32; ++second, sleepFor(std::chrono::seconds(1))) {
    for (const auto& [name, scope] : scopes) ASSERT_EQ(sizeOf(name), "4") << name;
  }
  EXPECT_THAT(describeResizes(recorder().resizesSince(scaled, ns)), ::testing::IsEmpty());
  EXPECT_EQ(sizeOf("barred"), "2");

  admin().patch(
      autoscalerPath("by-pod"),
      "spec: {metrics: [" + queryYaml("sum by (namespace, pod) (rate(work_total[8s]))", "Pod", "50") + "]}");
  EXPECT_THAT(
      cli({"explain", "by-pod", serversFlag}).out,
      AllOf(HasSubstr("sum by (namespace, pod) (rate(work_total[8s]))"), HasSubstr("with a window of 8s"),
            ::testing::ContainsRegex("Series used: (by-pod-[a-z0-9]+-[a-z0-9]+ = 4[0-9.]+(, |\n)){4}"),
            HasSubstr("Series left out (not of its pods): barred-")));
}

TEST_P(Queries, NothingShrinksOnAnAnswerThatIsEmptyBrokenSlowOrAbsent) {
  const std::map<std::string, std::pair<std::string, std::string>> faults{
      {"empty", {"sum(nothing)", "the answer is empty"}},
      {"infinite", {"vector(1) / 0", "the answer is infinite"}},
      {"negative", {"vector(0) - 1", "the answer is negative"}},
      // VictoriaMetrics leaves out what is not a number.
      {"nan",
       {"vector(0) / 0",
        GetParam() == std::string("prometheus") ? "the answer is NaN" : "the answer is empty"}},
      {"several", {"work_total", "series where one is needed"}},
      {"mistyped", {"sum(", "the server answered HTTP 4"}}};
  for (const std::string name : {"sound", "steady"})
    admin().create(deploymentObject({.ns = ns, .name = name}, 3));
  for (const auto& [name, fault] : faults) admin().create(deploymentObject({.ns = ns, .name = name}, 3));
  setLoad("steady", 145);
  ASSERT_TRUE(eventually([&] { return server->query("count(work_total)") == std::vector{24.0}; }));
  awaitRate("steady", 145);
  startOperator("sidecar", {serversFlag});
  for (const auto& [name, fault] : faults) autoscale(name, queryYaml(fault.first, "Workload", "50"));
  autoscale("sound", queryYaml("vector(1)", "Workload", "50"));
  autoscale("steady", queryYaml(rateOf("steady", "pod"), "Pod", "50"));
  EXPECT_TRUE(eventually([&] { return sizeOf("sound") == "1"; }));
  for (const auto& [name, fault] : faults) {
    EXPECT_TRUE(says(name, fault.second));
    EXPECT_EQ(conditionReason("ScalingActive", name), "FailedGetPrometheusMetric");
  }
  if (GetParam() != std::string("prometheus")) {
    const auto answerOf = [&](const std::string& query) {
      admin().patch(autoscalerPath("sound"),
                    "spec: {metrics: [" + queryYaml(query, "Workload", "50", "server: enforcing") + "]}");
      return cli({"explain", "sound", serversFlag}).out;
    };
    EXPECT_THAT(answerOf("count(work_total)"), HasSubstr("Series used"));
    EXPECT_THAT(answerOf("count(work_elsewhere)"), HasSubstr("the answer is empty"));
  }

  ASSERT_TRUE(says("steady", "asks for 3"));
  server->process().signal(SIGSTOP);
  setLoad("steady", 0);
  EXPECT_TRUE(says("steady", "no answer in time"));
  server->process().stop(SIGKILL);
  EXPECT_TRUE(says("steady", "Connection refused"));
  EXPECT_EQ(sizeOf("steady"), "3");
  for (const auto& [name, fault] : faults) EXPECT_EQ(sizeOf(name), "3") << name;
}

TEST_P(Queries, ARangeQueryIsAScenariosLoad) {
  const auto simulate = [&](const std::string& query) {
    const std::string scenario = plane().folder().write(
        "range.yaml", fmt::format("{{apiVersion: rollscale.dev/v1alpha1, kind: Scenario, manifests: [{}, "
                                  "{}], pods: {{cpuPerRequest: 1m}}, duration: 50m, "
                                  "load: {{prometheus: {{server: enforcing, query: '{}', last: 2d, step: "
                                  "15s, until: 2026-01-03T00:00:00Z}}}}}}",
                                  boost::json::serialize(deploymentObject({.ns = ns, .name = "web"}, 4)),
                                  boost::json::serialize(
                                      autoscalerObject("Autoscaler", {.ns = ns, .name = "web"}, "Deployment",
                                                       "maxReplicas: 30, " + utilizationYaml("cpu", 50))),
                                  query));
    return runRollscale({"simulate", scenario, serversFlag, "-o", "json"});
  };
  // The load doubles at half past. Two days of it are more points than Prometheus gives at once.
  const Result result = simulate("200 + 200 * (vector(time()) % 3600 >= bool 1800)");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.err, "");
  EXPECT_THAT(at(yaml(result.out), "/policies/0/timeline/0/time"),
              ::testing::StartsWith("2026-01-01T00:30:"));
  EXPECT_EQ(at(yaml(result.out), "/policies/0/summary/finalReplicas"), "8");
  EXPECT_THAT(simulate("vector(time()) % 3600 < 1800").err, HasSubstr("the query has gaps"));
  EXPECT_THAT(simulate("nothing_total").err, HasSubstr("no data in that time"));
  EXPECT_THAT(simulate(R"(vector(1) or label_replace(vector(2), "a", "b", "", ""))").err,
              HasSubstr("2 series"));
  EXPECT_EQ(simulate("sum(").status, 2);
}

INSTANTIATE_TEST_SUITE_P(Prometheus, Queries, ::testing::Values("prometheus"));
INSTANTIATE_TEST_SUITE_P(VictoriaMetrics, Queries, ::testing::Values("victoria-metrics"));

}  // namespace
}  // namespace rollscale::testing
