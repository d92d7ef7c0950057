#include "tests/cluster/dashboard_fixture.h"

namespace rollscale::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// It borrows the dashboard's browser.
class DashboardsReports : public Dashboard {
 protected:
  [[nodiscard]] bool usesSharedCluster() const override { return false; }
};

TEST_F(DashboardsReports, FitAPhoneAndTellThreePoliciesApart) {
  const Folder folder;
  const std::string scenario = folder.write(
      "s.yaml",
      "{apiVersion: rollscale.dev/v1alpha1, kind: Scenario, duration: 20m, manifests: [" +
          sourcePath("examples/web.yaml") + ", " +
          R"({apiVersion: rollscale.dev/v1alpha1, kind: Autoscaler, metadata: {name: web}, spec: {scaleTargetRef: &web {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web}, minReplicas: 12, maxReplicas: 60}},
             {apiVersion: rollscale.dev/v1alpha1, kind: Autoscaler, metadata: {name: a-generous-policy-with-a-long-name}, spec: {scaleTargetRef: *web, minReplicas: 50, maxReplicas: 60}}],
             load: [{at: 0s, requests: 1800}, {at: 8m, requests: 9000}], pods: {idleCpu: 25m, cpuPerRequest: 2m}, events: [{at: 2m, do: deploy}, {at: 15m, do: abort}]})");
  mustRun({buildPath("rollscale"), "simulate", scenario, "--report", folder / "report.html"});
  browser->open("file://" + (folder / "report.html"));
  EXPECT_THAT(look("report"),
              AllOf(HasSubstr("costs least"),
                    HasSubstr("a-generous-policy-with-a-long-name (RolloutAware) is overloaded least"),
                    HasSubstr("HPA web (stock HPA)"), HasSubstr("Autoscaler web (RolloutAware)"),
                    HasSubstr("(log scale)")));
  EXPECT_EQ(
      browser->evaluate("new Set([...document.querySelector('.plot').querySelectorAll('.line')].map((line) "
                        "=> line.getAttribute('stroke'))).size"),
      "3");
  EXPECT_THAT(browser->evaluate("document.querySelectorAll('section figure')[1].innerText"),
              AllOf(HasSubstr("overloaded"), HasSubstr("tolerated"), HasSubstr("deploy"), HasSubstr("abort"),
                    HasSubstr("1×"), HasSubstr("10m")));

  mustRun({buildPath("rollscale"), "survey", "-f", sourcePath("examples/web.yaml"), "--report",
           folder / "survey.html"});
  browser->open("file://" + (folder / "survey.html"));
  EXPECT_THAT(look("survey"), HasSubstr("1 of 1 would gain"));
}

}  // namespace
}  // namespace rollscale::testing
