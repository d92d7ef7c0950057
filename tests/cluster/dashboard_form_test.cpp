#include "tests/cluster/dashboard_fixture.h"
#include "tests/cluster/fault_proxy.h"

namespace rollscale::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class DashboardForm : public Dashboard {
 protected:
  void editExisting(const std::string& spec, const std::string& kubeconfig = plane().kubeconfig()) {
    admin().create(deploymentObject({.ns = ns, .name = "web"}, 1));
    admin().create(autoscalerObject("Autoscaler", {.ns = ns, .name = "web"}, "Deployment", spec));
    open(kubeconfig);
    ASSERT_TRUE(visit("policy?name=web", "Edit policy web"));
  }
  void unfoldAll() {
    browser->evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)");
  }
  std::string errorAt(const std::string& name) {
    return browser->evaluate("document.querySelector('[name=" + name +
                             "]').closest('.field').querySelector('small')?.innerText");
  }
  std::string valueAt(const std::string& name) {
    return browser->evaluate("document.querySelector('[name=" + name + "]').value");
  }
  std::string saved(const std::string& pointer) {
    return at(admin().get(autoscalerPath()), "/spec" + pointer);
  }
};

TEST_F(DashboardForm, APolicyIsMadeAndDeletedByKeyboard) {
  stageRelease(2, kBlueGreen);
  metrics().setUsage(ns, [](const auto&, const auto&) { return MetricsApis::Usage{.cpuMilli = 140}; });
  awaitSamples();
  open();
  ASSERT_TRUE(visit("", ns + "/web"));
  ASSERT_TRUE(activate("td a", "Nothing autoscales it"));
  ASSERT_TRUE(activate("#live a", "Workload and pod range"));
  look("form");
  fill({{"max", "3"}});
  ASSERT_TRUE(activate("details:nth-of-type(2) summary", "Scaling down"));
  fill({{"scaleDownWindow", "45"}});
  browser->pressEnter();
  ASSERT_TRUE(shows("What it would decide now"));
  EXPECT_THAT(look("preview"), AllOf(HasSubstr("2 -> 3"), HasSubstr("stabilizationWindowSeconds: 45")));
  EXPECT_TRUE(admin().send({.path = autoscalerPath()}).notFound());
  ASSERT_TRUE(activate("[value=save]", "It has chosen no count"));
  EXPECT_EQ(saved("/maxReplicas"), "3");

  browser->evaluate("history.back()");
  ASSERT_TRUE(shows("Workload and pod range")) << "Back is a dead end";
  ASSERT_TRUE(activate("[value=preview]", "What it would decide now"));
  ASSERT_TRUE(activate("[value=save]", "There is already a policy of this name"));
  ASSERT_TRUE(activate("form a[href^='policy?']", "Edit policy web"));
  ASSERT_TRUE(activate("[value=delete]", "Filter by name"));
  EXPECT_TRUE(admin().send({.path = autoscalerPath()}).notFound());
  EXPECT_TRUE(visit("policy?name=web", "not found"));
  look("error");
}

TEST_F(DashboardForm, ShowsEveryErrorBesideItsFieldInItsOwnWords) {
  open();
  ASSERT_TRUE(visit("policy?target=web", "New policy"));
  unfoldAll();
  fill({{"name", "My Web"},
        {"min", "20"},
        {"cpu", "lots"},
        {"scaleUpTolerance", "-1"},
        {"query", "up"},
        {"scaleDownWindow", "9999"},
        {"schedule0Name", "office"},
        {"schedule0Start", "61 8 * * *"},
        {"schedule0End", "0 18 * * *"},
        {"schedule0Zone", "Mars/Base"},
        {"fallbackAfter", "soon"}});
  ASSERT_TRUE(activate("[value=preview]", "fields need mending"));
  EXPECT_THAT(look("errors"),
              AllOf(Not(HasSubstr("spec.")), Not(HasSubstr("Replicas")), Not(HasSubstr("2147483647"))));
  for (const auto& [name, error] : {std::pair("name", "small letters"),
                                    {"max", "may not be below the fewest pods"},
                                    {"cpu", "a whole number of at least 1"},
                                    {"scaleUpTolerance", "may not be negative"},
                                    {"server", "is required"},
                                    {"averageValue", "one of the two targets"},
                                    {"scaleDownWindow", "from 0 to 3600"},
                                    {"schedule0Start", "61"},
                                    {"schedule0Zone", "IANA"},
                                    {"schedule0Min", "the most, or both"},
                                    {"fallbackAfter", "a duration"},
                                    {"fallbackReplicas", "is required"}})
    EXPECT_THAT(errorAt(name), HasSubstr(error)) << name;
  EXPECT_EQ(browser->evaluate("document.querySelectorAll('[aria-invalid]').length"), "12");
  EXPECT_EQ(valueAt("cpu"), "lots");
  EXPECT_EQ(browser->evaluate("document.activeElement.name"), "name");
}

TEST_F(DashboardForm, SetsTheNewerFieldsAndKeepsWhatItDoesNotShow) {
  editExisting(
      "maxReplicas: 9, warmUpSeconds: 30, schedules: [{name: old, start: '0 1 * * *', end: '0 2 * * *', "
      "minReplicas: 2}], "
      "behavior: {scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 5}, {type: Percent, value: 9, "
      "periodSeconds: 9}]}}");
  boost::json::value expected = admin().get(autoscalerPath()).at("spec");
  unfoldAll();
  fill({{"min", "0"},
        {"dryRun", "y"},
        {"server", "main"},
        {"query", "sum(jobs)"},
        {"averageValue", "5"},
        {"scaleDownValue", "2"},
        {"schedule0Name", ""},
        {"schedule0Start", ""},
        {"schedule0End", ""},
        {"schedule0Min", ""},
        {"schedule1Name", "office"},
        {"schedule1Start", "30 8 * * 1-5"},
        {"schedule1End", "0 18 * * 1-5"},
        {"schedule1Min", "4"},
        {"fallbackReplicas", "3"},
        {"idleAfter", "10m"}});
  ASSERT_TRUE(activate("[value=preview]", "What it would decide now"));
  ASSERT_TRUE(activate("[value=save]", "It has chosen no count"));
  EXPECT_EQ(saved("/minReplicas") + saved("/dryRun") + saved("/fallback/replicas") + saved("/idleAfter"),
            "0true310m");
  EXPECT_EQ(yaml(saved("/schedules/0/name") + ": " + saved("/schedules/0/minReplicas")), yaml("office: 4"));
  EXPECT_EQ(saved("/schedules/1"), "");
  EXPECT_EQ(saved("/metrics/0/resource/name") + " " + saved("/metrics/1/prometheus/query"), "cpu sum(jobs)");
  expected.at_pointer("/behavior/scaleDown/policies/0/value") = 2;
  EXPECT_EQ(admin().get(autoscalerPath()).at_pointer("/spec/behavior"), expected.at("behavior"));
  EXPECT_EQ(saved("/warmUpSeconds"), "30");
}

TEST_F(DashboardForm, SavesOnlyWhatWasPreviewed) {
  editExisting("maxReplicas: 9");
  ASSERT_TRUE(activate("[value=preview]", "maxReplicas: 9"));
  fill({{"max", "8"}});
  EXPECT_THAT(browser->text(), Not(HasSubstr("Save")));
  ASSERT_TRUE(activate("[value=preview]", "maxReplicas: 8"));
  // As a browser's own restoring of a form does, with no event.
  browser->evaluate("document.querySelector('[name=max]').value = 7");
  ASSERT_TRUE(activate("[value=save]", "This is no longer what was previewed"));
  EXPECT_EQ(saved("/maxReplicas"), "9");
  ASSERT_TRUE(activate("[value=save]", "It has chosen no count"));
  EXPECT_EQ(saved("/maxReplicas"), "7");
}

TEST_F(DashboardForm, MergesAConcurrentChangeAndOutlivesADeletion) {
  editExisting("maxReplicas: 9");
  fill({{"max", "7"}});
  ASSERT_TRUE(activate("[value=preview]", "maxReplicas: 7"));
  admin().patch(autoscalerPath(), "spec: {minReplicas: 3, maxReplicas: 20}");
  ASSERT_TRUE(activate("[value=save]", "Someone else has changed this policy"));
  EXPECT_THAT(look("conflict"), HasSubstr(R"(to "20", which your value would replace)"));
  EXPECT_EQ(saved("/maxReplicas"), "20");
  EXPECT_EQ(valueAt("min") + " " + valueAt("max"), "3 7");

  admin().remove(autoscalerPath());
  ASSERT_TRUE(activate("[value=save]", "Someone else has deleted this policy"));
  ASSERT_TRUE(activate("[value=save]", "It has chosen no count"));
  EXPECT_EQ(saved("/minReplicas") + " " + saved("/maxReplicas"), "3 7");
}

TEST_F(DashboardForm, NeverMovesABoundToAnotherSchedule) {
  const std::string a = "{name: a, start: '0 1 * * *', end: '0 2 * * *', minReplicas: 2}";
  const std::string b = "{name: b, start: '0 3 * * *', end: '0 4 * * *', minReplicas: 2}";
  editExisting("maxReplicas: 9, schedules: [" + a + ", " + b + "]");
  fill({{"schedule0Min", "7"}});
  admin().patch(autoscalerPath(), "spec: {schedules: [" + b + "]}");
  ASSERT_TRUE(activate("[value=preview]", "the schedules, all of which yours would replace"));
  EXPECT_EQ(
      valueAt("schedule0Name") + valueAt("schedule0Min") + valueAt("schedule1Name") + valueAt("schedule1Min"),
      "a7b2");
}

TEST_F(DashboardForm, KeepsAQuerysLinesAndTellsOfMetricsThatItDoesNotShow) {
  editExisting(R"(maxReplicas: 9, metrics: [
      {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageUtilization: 50}}},
      {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}},
      {type: Prometheus, prometheus: {server: main, query: "sum(x) # all\n/ 2", target: {type: Value, value: 1}}}])");
  EXPECT_THAT(browser->text(), HasSubstr("It also scales on another metric"));
  EXPECT_EQ(valueAt("cpu"), "50");
  browser->evaluate("document.querySelector('[name=query]').value += '0'");
  ASSERT_TRUE(activate("[value=preview]", "What it would decide now"));
  ASSERT_TRUE(activate("[value=save]", "It has chosen no count"));
  EXPECT_EQ(saved("/metrics/2/prometheus/query"), "sum(x) # all\n/ 20");
}

TEST_F(DashboardForm, APreviewThatGetsNoAnswerSaysSoAndIsSentOnce) {
  FaultProxy proxy(plane().certificate(), plane().config());
  editExisting("maxReplicas: 9", plane().kubeconfigFor("{token: admin}", proxy.url()));
  browser->evaluate("sent = 0; const real = fetch; fetch = (...all) => (++sent, real(...all))");
  fill({{"max", "7"}});
  proxy.holding = true;
  ASSERT_TRUE(activate("[value=preview]", "Working"));
  browser->pressEnter();
  look("busy");
  EXPECT_TRUE(shows("The cluster did not answer in time, and nothing was changed"));
  EXPECT_EQ(browser->evaluate("sent"), "1");
  process.reset();
  ASSERT_TRUE(activate("[value=preview]", "The dashboard is not answering"));
  EXPECT_EQ(valueAt("max"), "7");
}

}  // namespace
}  // namespace rollscale::testing
