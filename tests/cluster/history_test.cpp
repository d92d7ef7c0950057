#include <csignal>

#include "tests/cluster/cluster_test.h"
#include "tests/support/forecasts.h"

namespace rollscale::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class History : public ClusterTest {
 protected:
  std::string deploymentPath() { return "/apis/apps/v1/namespaces/" + ns + "/deployments/web"; }
  bool growsTo(Count replicas) {
    metrics().setExternal("jobs", 10 * replicas);
    return eventually(
        [&] { return at(admin().get(deploymentPath()), "/spec/replicas") == std::to_string(replicas); });
  }
  std::vector<std::string> changes() {
    std::vector<std::string> all;
    const boost::json::value history = yaml(cli({"history", "web", "-o", "json"}).out);
    for (const boost::json::value& each : history.at("decisions").as_array())
      all.push_back(at(each, "/kind") + " " + at(each, "/from") + " " + at(each, "/to"));
    return all;
  }
};

TEST_F(History, IsWholeAfterAKillAndAChangeOfLeaderAndNeedsNoOperator) {
  metrics().setExternal("jobs", 20);
  admin().create(deploymentObject({.ns = ns, .name = "web"}, 2));
  admin().create(
      autoscalerObject("Autoscaler", {.ns = ns, .name = "web"}, "Deployment",
                       "maxReplicas: 20, metrics: [{type: External, external: {metric: {name: jobs}, "
                       "target: {type: AverageValue, averageValue: 10}}}]"));
  EXPECT_THAT(cli({"history", "web"}).err, HasSubstr("has no history yet"));
  const Arguments flags{"--leader-elect", "--lease=rollscale/rollscale"};
  Process& first = startOperator("sidecar", flags);
  ASSERT_TRUE(eventually([&] { return conditionReason("ScalingActive") == "ValidMetricFound"; }));
  Process& second = startOperator("sidecar", flags);
  ASSERT_TRUE(growsTo(4));
  first.stop(SIGKILL);
  ASSERT_TRUE(growsTo(7));
  admin().patch(deploymentPath(), "spec: {replicas: 9}");
  EXPECT_TRUE(eventually([&] { return changes().size() == 3; }));
  second.stop(SIGKILL);

  EXPECT_THAT(changes(), ElementsAre("Scaled 2 4", "Scaled 4 7", "OtherWriter 7 9"));
  const std::string text = cli({"history", "deployment/web", "--since", "1h"}).out;
  EXPECT_THAT(text, HasSubstr("which asks for 7"));
  EXPECT_THAT(text, HasSubstr("kubectl-tests set it"));
  EXPECT_EQ(cli({"history", "web", "--since", "yesterday"}).status, 2);
  EXPECT_EQ(cli({"history", "nothing"}).status, 2);
}

TEST_F(History, AStoredForecastRaisesTheCount) {
  metrics().setExternal("jobs", 20);
  admin().create(deploymentObject({.ns = ns, .name = "web"}, 2));
  const boost::json::value autoscaler = admin().create(autoscalerObject(
      "Autoscaler", {.ns = ns, .name = "web"}, "Deployment",
      "maxReplicas: 20, forecast: Act, metrics: [{type: External, external: {metric: {name: jobs}, "
      "target: {type: AverageValue, averageValue: 10}}}]"));
  // On every earlier day, 80 jobs came a minute from now and stayed for an hour.
  const Time now = wallClock();
  admin().create(storedForecast(
      autoscaler,
      [&](Time at) {
        return (at + std::chrono::days(9) - now - std::chrono::minutes(1)) % std::chrono::days(1) <
                       std::chrono::hours(1)
                   ? 80'000
                   : 20'000;
      },
      now));
  startOperator("sidecar");
  ASSERT_TRUE(
      eventually([&] { return std::stoi(at(admin().get(deploymentPath()), "/spec/replicas")) >= 4; }));
  EXPECT_TRUE(eventually(
      [&] { return at(admin().get(autoscalerPath("web")), "/status/forecast/replicasNeeded") == "2"; }));
  EXPECT_EQ(conditionReason("Forecasting"), "Trusted");
  EXPECT_THAT(cli({"explain", "web"}).out, HasSubstr("is to be ready for"));
}

}  // namespace
}  // namespace rollscale::testing
