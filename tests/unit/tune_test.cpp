#include <boost/json/serialize.hpp>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/manifests/files.h"
#include "reconciler/metrics/prometheus_range.h"
#include "simulator/scenario/chance.h"
#include "tests/support/client.h"
#include "tests/support/manifests.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

class Tunes : public ::testing::Test {
 protected:
  Tunes() { writeLoad(1); }

  // Six hours in which the load doubles for two minutes in every twelve. `laterFactor` is for the last two
  // hours.
  void writeLoad(double laterFactor) {
    std::string rows = "time,requests\n";
    for (std::uint64_t minute = 0; minute <= 360; ++minute) {
      const double load = (minute % 12 < 2 ? 400 : 200) * sim::Chance(7).of(minute).logNormal(0.05);
      rows += fmt::format("{},{:.0f}\n", minute * 60, load * (minute >= 240 ? laterFactor : 1));
    }
    folder.write("load.csv", rows);
  }
  void writePolicy(const std::string& kind, const std::string& spec) {
    folder.write("policy.yaml", boost::json::serialize(autoscalerObject(kind, key, "Deployment", spec)));
  }
  std::string scenario(const std::string& more = "overloadAt: 100") {
    folder.write("web.yaml", boost::json::serialize(deploymentObject(key, 10)));
    return folder.write("scenario.yaml",
                        "{apiVersion: rollscale.dev/v1alpha1, kind: Scenario, manifests: [web.yaml, "
                        "policy.yaml], load: {csv: load.csv}, "
                        "pods: {startUp: 1m, idleCpu: 5m, cpuPerRequest: 3m, noise: 0.1, skew: 0.1}, " +
                            more + "}");
  }
  boost::json::value tuned(Arguments more = {}) {
    more.insert(more.begin(), {"tune", scenario(), "-o", "json"});
    const Result result = runRollscale(more);
    EXPECT_EQ(result.status, 0) << result.err;
    return yaml(result.out);
  }
  static double figure(const boost::json::value& data, const std::string& pointer) {
    return std::stod(at(data, pointer));
  }

  Folder folder;
  k8s::Key key{.ns = "shop", .name = "web"};
};

TEST_F(Tunes, SimulateConfirmsTheRecommendedPolicy) {
  writePolicy("HorizontalPodAutoscaler", "maxReplicas: 60, " + utilizationYaml("cpu", 80));
  const boost::json::value result = tuned();
  EXPECT_LT(figure(result, "/recommended/simulated/podHours"), figure(result, "/present/simulated/podHours"));
  EXPECT_LT(figure(result, "/recommended/simulated/overloadedSeconds"),
            figure(result, "/present/simulated/overloadedSeconds"));
  EXPECT_EQ(at(result, "/laterFromSeconds"), "14400");
  EXPECT_EQ(at(result, "/recommended/policy/kind"), "HorizontalPodAutoscaler");

  folder.write("policy.yaml", runRollscale({"tune", scenario(), "-o", "yaml"}).out);
  const boost::json::value played =
      yaml(runRollscale({"simulate", scenario("overloadAt: 100, measureFrom: 4h"), "-o", "json"}).out);
  for (const std::string name : {"/podHours", "/overloadedSeconds"})
    EXPECT_EQ(at(played, "/policies/0/summary" + name), at(result, "/recommended/simulated" + name));
}

TEST_F(Tunes, KeepToABudgetAndChooseWithoutTheLaterLoad) {
  writePolicy("Autoscaler",
              "minReplicas: 3, maxReplicas: 60, dryRun: true, behavior: {scaleUp: {tolerance: 0.05}}");
  const boost::json::value result = tuned({"--overload", "0%"});
  EXPECT_EQ(at(result, "/recommended/earlier/overloadedSeconds"), "0");
  // The peaks are about 430 requests of 3m, and a pod has 95m to spare.
  EXPECT_NEAR(figure(result, "/recommended/earlier/podHours"), 4 * 14, 8);
  EXPECT_EQ(at(result, "/recommended/policy/spec/dryRun"), "true");
  EXPECT_EQ(figure(result, "/recommended/policy/spec/behavior/scaleUp/tolerance"), 0.05);
  for (const boost::json::value& point : result.at("curve").as_array())
    EXPECT_GE(figure(point, "/policy/spec/minReplicas"), 3);
  writeLoad(3);
  const Result surprised =
      runRollscale({"tune", scenario(), "--overload", "0s", "--report", folder / "report.html"});
  EXPECT_THAT(surprised.out, HasSubstr("Beware: on the later load it is over the budget"));
  EXPECT_EQ(yaml(surprised.out.substr(surprised.out.find("apiVersion"))),
            result.at("recommended").at("policy"));
  EXPECT_THAT(k8s::readFile(folder / "report.html"), HasSubstr("Later load: % of the time overloaded"));
}

TEST_F(Tunes, ChangeOnlyTheCpuTargetAndAddNoNamespace) {
  folder.write("policy.yaml",
               R"({apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 60, metrics: [
      {type: External, external: {metric: {name: rps}, target: {type: AverageValue, averageValue: 2k}}},
      {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 30}}}]}})");
  key.ns = "default";
  const Result result = runRollscale({"tune", scenario(), "-o", "yaml"});
  EXPECT_THAT(result.err, HasSubstr("external metric rps is taken to count the scenario's requests"));
  const boost::json::value policy = yaml(result.out);
  EXPECT_EQ(at(policy, "/spec/metrics/0/external/target/averageValue"), "2k");
  EXPECT_THAT(figure(policy, "/spec/metrics/1/resource/target/averageUtilization"),
              ::testing::AllOf(::testing::Gt(30), ::testing::Le(100)));
  EXPECT_EQ(policy.at("metadata"), yaml("name: web"));
}

TEST_F(Tunes, SayWhenTheBudgetCannotBeMet) {
  writePolicy("Autoscaler", "maxReplicas: 9");
  EXPECT_THAT(runRollscale({"tune", scenario(), "--overload", "1%"}).out,
              HasSubstr("None of them keeps to a budget of 1%"));
}

TEST_F(Tunes, RefuseWhatTheyCannotJudge) {
  const auto refusal = [&](const std::string& spec, const std::string& more, Arguments flags = {}) {
    writePolicy("Autoscaler", "maxReplicas: 9, " + spec);
    flags.insert(flags.begin(), {"tune", scenario(more)});
    const Result result = runRollscale(flags);
    EXPECT_EQ(result.status, 2);
    return result.err;
  };
  EXPECT_THAT(refusal("", "duration: 1h"), HasSubstr("at least 3h of load"));
  EXPECT_THAT(refusal(utilizationYaml("memory", 50), ""), HasSubstr("memory alone"));
  EXPECT_THAT(refusal("metrics: [{type: Pods, pods: {metric: {name: latency}, target: {type: AverageValue, "
                      "averageValue: 200m}}}]",
                      "overloadAt: 100"),
              HasSubstr("does not seem to count requests a second"));
  EXPECT_THAT(refusal("pools: [{name: a}]", ""), HasSubstr("it has pools"));
  EXPECT_THAT(refusal("", "overloadAt: 4"), HasSubstr("even with no load"));
  EXPECT_THAT(refusal("", "", {"--overload", "5"}), HasSubstr("a percentage such as 0.1%"));
  EXPECT_THAT(refusal("", "", {"--policy", "other"}), HasSubstr("must match one of web (RolloutAware)"));
}

TEST(RangeQueries, AreCutIntoPartsThatMeetAndNeverOverlap) {
  std::vector<std::string> ranges;
  const Time from{std::chrono::seconds(1000)};
  for (const k8s::Request& request : rangeRequests(
           {.from = from, .to = from + std::chrono::minutes(20'000), .step = std::chrono::minutes(1)}, {}))
    ranges.push_back(request.path.substr(0, request.path.find("&step")));
  EXPECT_THAT(ranges, ::testing::ElementsAre("/api/v1/query_range?start=1000.000&end=600940.000",
                                             "/api/v1/query_range?start=601000.000&end=1200940.000",
                                             "/api/v1/query_range?start=1201000.000&end=1201000.000"));
}

}  // namespace
}  // namespace rollscale::testing
