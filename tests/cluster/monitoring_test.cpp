#include <cmath>
#include <regex>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "k8sclient/manifests/yaml_reader.h"
#include "reconciler/names.h"
#include "tests/cluster/cluster_test.h"
#include "tests/support/prometheus.h"

namespace rollscale::testing {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;

class Monitoring : public ClusterTest {
 protected:
  [[nodiscard]] Arguments furtherPrograms() const override {
    return {"helm", "prometheus", "promtool", "lua5.1"};
  }

  // The file that the Prometheus Operator would make of the chart's PrometheusRule.
  std::string chartsRules() {
    for (const boost::json::value& object :
         k8s::parseYaml(helm({"template", "scaler", sourcePath("manifests"), "--set",
                              "prometheusRule.enabled=true,podMonitor.enabled=true"}))) {
      if (at(object, "/kind") == "PrometheusRule") return folder.write("rules.yaml", at(object, "/spec"));
    }
    throw std::runtime_error("the chart has no PrometheusRule");
  }

  // As Grafana would, with one namespace and all its Autoscalers chosen.
  std::string withVariables(std::string query) {
    for (const auto& [variable, value] :
         {std::pair(R"(\$namespace)", ns), {R"(\$autoscaler)", ".*"}, {R"(\$__rate_interval)", "5m"}})
      query = std::regex_replace(query, std::regex(variable), value);
    return query;
  }

  Folder folder;
};

TEST_F(Monitoring, EveryQueryOfTheDashboardHasData) {
  stageRelease(5, kCanary);
  routeTraffic(20);
  const std::string canary = field("/status/currentPodHash");
  metrics().setUsage(ns, [canary](const MetricsApis::Pod& pod, const auto&) {
    const std::string* hash = k8s::findLabel(pod.labels, names::kHashLabel);
    return MetricsApis::Usage{.cpuMilli = hash && *hash == canary ? 120 : 60, .memoryBytes = 1 << 20};
  });
  const k8s::Key api{.ns = ns, .name = "api"};
  admin().create(deploymentObject(api, 2));
  admin().create(autoscalerObject("HorizontalPodAutoscaler", api, "Deployment", "maxReplicas: 9"));
  admin().patch(names::hpas().object(api, "status"), "status: {desiredReplicas: 5}");
  // Two metrics of one name must not be one series.
  admin().create(autoscalerObject("Autoscaler", api, "Deployment", R"(maxReplicas: 9, metrics: [
      {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}},
      {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 120m}}}])"));
  const Process& process = startOperator("standalone");
  const Prometheus prometheus(addressOf(process), {.rulesFile = chartsRules()});
  admin().create(autoscalerObject("Autoscaler", {.ns = ns, .name = "web"}, "Rollout",
                                  "minReplicas: 2, maxReplicas: 6, " + utilizationYaml("cpu", 40)));

  const boost::json::value dashboard = yaml(k8s::readFile(sourcePath("manifests/monitoring/dashboard.json")));
  std::vector<std::string> queries;
  for (const k8s::Field& panel : k8s::Field(dashboard)["panels"].items()) {
    for (const k8s::Field& target : panel["targets"].items())
      queries.push_back(withVariables(target["expr"].text()));
  }
  for (const k8s::Field& variable : k8s::Field(dashboard)["templating"]["list"].items()) {
    if (variable["type"].text() != "query") continue;
    queries.push_back(std::regex_replace(withVariables(variable["query"].text()),
                                         std::regex(R"(label_values\((.*), (\w+)\))"),
                                         R"(count by ($2) ($1) and on ($2) {$2!=""})"));
  }
  ASSERT_GT(queries.size(), 12);
  const auto hasData = [&](const std::string& query) {
    const std::vector<double> values = prometheus.query(query);
    return !values.empty() && std::ranges::all_of(values, [](double each) { return std::isfinite(each); });
  };
  queries.emplace_back(R"(rollscale_autoscaler_metric_value{name="api"})");
  eventually([&] { return std::ranges::all_of(queries, hasData); }, std::chrono::seconds(90));
  for (const std::string& query : queries) EXPECT_TRUE(hasData(query)) << query;

  const auto series = [&](const std::string& selector) {
    return prometheus.query("sort(rollscale_autoscaler_" + selector + ")");
  };
  EXPECT_THAT(series(R"(min_replicas{name="web"})"), ElementsAre(2));
  EXPECT_THAT(series(R"(max_replicas{name="web"})"), ElementsAre(6));
  EXPECT_THAT(series(R"(revision_metric_value{name="web"})"), ElementsAre(60, 120));
  EXPECT_THAT(series(R"(revision_traffic_ratio{name="web"})"), ElementsAre(DoubleEq(0.2), DoubleEq(0.8)));
  EXPECT_THAT(series(R"(metric_value{name="api"})"), ElementsAre(DoubleEq(0.06), 60));
  EXPECT_THAT(series(R"(metric_target{name="api"})"), ElementsAre(DoubleEq(0.12), 60));
  EXPECT_THAT(series("disagreement_replicas"), ElementsAre(2 - 5));
  EXPECT_TRUE(eventually([&] { return hasData("ALERTS{alertname='AutoscalerIsStuck'}"); }));

  admin().patch(rolloutPath(), "metadata: {annotations: {rollscale.dev/hold: 'true'}}");
  admin().patch(autoscalerPath("api"), "metadata: {annotations: {rollscale.dev/pin: '30'}}");
  ASSERT_EQ(cli({"pin", "web", "--min=7", "--for=1h"}).status, 0);
  EXPECT_TRUE(
      eventually([&] { return hasData(R"(rollscale_autoscaler_bounds_overridden{name="web",by="pin"})"); }));
  for (const std::string alert :
       {"AutoscalerDisagreesWithHpa", "AutoscalerIgnoresSetting", "RollscaleHoldIsForgotten"})
    EXPECT_TRUE(eventually([&] { return hasData("ALERTS{alertname='" + alert + "'}"); })) << alert;
}

TEST_F(Monitoring, AlertsAndTheHealthCheckAreSound) {
  EXPECT_THAT(mustRun({findProgram("promtool"), "check", "rules", chartsRules()}),
              ::testing::HasSubstr("7 rules found"));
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

}  // namespace
}  // namespace rollscale::testing
