#include "tests/cluster/dashboard_fixture.h"
#include "tests/cluster/fault_proxy.h"

namespace rollscale::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kRolloutPage = "workload?group=argoproj.io&kind=Rollout&name=web";

TEST_F(Dashboard, NeedsItsTokenAndLoopback) {
  open();
  const std::string origin = url.substr(0, url.rfind('/', url.size() - 2));
  for (const std::string& path : {std::string("/"), std::string("/policy"), "/" + std::string(32, '0') + "/"})
    EXPECT_EQ(fetch(origin, path).status, 403);
  if (isolated) {
    EXPECT_THAT(cli({"dashboard", "--listen=0.0.0.0:0"}).err, HasSubstr("must be a loopback address"));
  }
}

TEST_F(Dashboard, SaysWhenItIsLoadingHungCutOffGoneOrRestarted) {
  FaultProxy proxy(plane().certificate(), plane().config());
  proxy.holding = true;
  open(plane().kubeconfigFor("{token: admin}", proxy.url()));
  ASSERT_TRUE(visit("", "Loading"));
  look("loading");
  proxy.holding = false;
  ASSERT_TRUE(shows("There are no Rollouts"));
  look("empty");
  ASSERT_TRUE(activate("#live a", "Workload and pod range")) << "the link to create a policy";

  ASSERT_TRUE(visit("", "There are no Rollouts"));
  proxy.holding = true;
  browser->evaluate("refresh()");
  EXPECT_THAT(look("hung"), HasSubstr("may be out of date: the API server is not answering"));
  proxy.holding = false;
  proxy.refusing = true;
  EXPECT_TRUE(shows("cannot watch rollouts"));
  look("cut-off");
  const std::string address = url.substr(std::string_view("http://").size(), url.find('/', 7) - 7);
  process.reset();
  browser->evaluate("refresh()");
  EXPECT_THAT(look("gone"), HasSubstr("this page is out of date"));
  open(plane().kubeconfig(), address);
  browser->evaluate("refresh()");
  EXPECT_THAT(look("restarted"), AllOf(HasSubstr("has been started again"), Not(HasSubstr("null"))));
}

TEST_F(Dashboard, ListsEveryAutoscaledWorkloadWithItsCause) {
  stageRelease(2, kCanary);
  createRollout(2, "canary: {maxSurge: '<img src=x>'}", "worrying");
  admin().create(deploymentObject({.ns = ns, .name = "stock"}, 3));
  admin().create(autoscalerObject("HorizontalPodAutoscaler", {.ns = ns, .name = "stock"}, "Deployment",
                                  "maxReplicas: 9"));
  admin().patch(
      "/apis/autoscaling/v2/namespaces/" + ns + "/horizontalpodautoscalers/stock/status",
      "status: {currentReplicas: 3, desiredReplicas: 3, conditions: [{type: ScalingActive, status: 'False', "
      "reason: FailedGetResourceMetric, message: missing request for cpu}]}");
  open();
  ASSERT_TRUE(visit("", "HPA stock: missing request for cpu"));
  const std::string list = look("list");
  EXPECT_THAT(list, AllOf(HasSubstr("Its spec is invalid"), HasSubstr("<img src=x>"),
                          HasSubstr("It waits for a promote")));
  EXPECT_LT(list.find(ns + "/worrying"), list.find(ns + "/web"));

  // The selection and the focus stay, while the rows change.
  ASSERT_TRUE(browser->tabTo("a[href*='name=web']"));
  browser->evaluate("getSelection().selectAllChildren(document.querySelector('td a'))");
  createRollout(1, "canary: {}", "troubled");
  EXPECT_TRUE(shows(ns + "/troubled"));
  EXPECT_EQ(browser->evaluate("getSelection().toString()"), ns + "/stock");
  EXPECT_EQ(browser->evaluate("document.activeElement.innerText"), ns + "/web");

  fill({{"q", "STOCK"}});
  browser->pressEnter();
  EXPECT_TRUE(eventually([&] { return browser->text().find("/web") == std::string::npos; }));
  EXPECT_TRUE(shows(ns + "/stock"));
}

TEST_F(Dashboard, SaysWhatAReleaseWaitsForAndShowsLoadWithoutAnAutoscaler) {
  stageRelease(10, kCanary);
  metrics().setUsage(ns, [](const auto&, const auto&) { return MetricsApis::Usage{.cpuMilli = 70}; });
  awaitSamples();
  open();
  ASSERT_TRUE(visit(kRolloutPage, "CPU of the serving pods, in millicores"));
  EXPECT_THAT(look("paused"), AllOf(HasSubstr("at step 2 of 4, paused"), HasSubstr("weight is to be 20/100"),
                                    HasSubstr("It waits for a promote"), HasSubstr("2 of 2")));
  EXPECT_THAT(cli({"explain", "web"}).out, HasSubstr("It waits for a promote"));
  admin().patch(rolloutPath(), "metadata: {annotations: {rollscale.dev/hold: 'true'}}");
  EXPECT_EQ(cli({"abort", "web"}).status, 0);
  EXPECT_TRUE(shows("It waits for a retry"));
  EXPECT_THAT(look("aborted"), AllOf(HasSubstr("Its release was aborted"), HasSubstr("It is on hold")));
  EXPECT_THAT(cli({"explain", "web"}).out,
              AllOf(HasSubstr("It is on hold"), HasSubstr("It waits for a retry")));
}

TEST_F(Dashboard, DrawsWhatHappenedBeforeItWasOpened) {
  stageRelease(4, kCanary);
  metrics().setUsage(
      ns, [](const auto&, const auto& all) { return MetricsApis::Usage{.cpuMilli = 280 / std::ssize(all)}; });
  admin().create(autoscalerObject("Autoscaler", {.ns = ns, .name = "web"}, "Rollout",
                                  "maxReplicas: 6, " + utilizationYaml("cpu", 50)));
  admin().create(yaml("{apiVersion: v1, kind: Event, metadata: {namespace: " + ns +
                      ", name: e}, involvedObject: {name: web, namespace: " + ns +
                      "}, message: '<img src=x>', lastTimestamp: '2100-01-01T00:00:00Z'}"));
  startOperator("sidecar");
  ASSERT_TRUE(eventually([&] { return cli({"history", "web"}).out.find("4 -> 6") != std::string::npos; }));
  open();
  ASSERT_TRUE(visit(kRolloutPage, "4 → 6"));
  EXPECT_THAT(look("workload"),
              AllOf(HasSubstr("cpu, % of the request"), HasSubstr("45% to 55%"), HasSubstr("<img src=x>")));
  EXPECT_THAT(browser->evaluate("document.querySelector('figure').textContent"),
              AllOf(HasSubstr("step 2"), HasSubstr("which asks for 6")));

  ASSERT_TRUE(activate("a[href^=pin]", "Bounds that expire"));
  fill({{"min", "many"}, {"for", "2"}});
  ASSERT_TRUE(activate("[value=pin]", "2 fields need mending"));
  look("pin");
  fill({{"min", "8"}, {"for", "2h"}, {"reason", "a sale"}});
  ASSERT_TRUE(activate("[value=pin]", "6 → 8"));
  EXPECT_THAT(browser->evaluate("document.querySelector('figure').textContent"), HasSubstr("(a sale)"));
  ASSERT_TRUE(activate("a[href^=pin]", "At present it is pinned"));
  EXPECT_EQ(browser->evaluate("document.querySelector('[name=min]').value"), "8");
  ASSERT_TRUE(activate("[value=unpin]", "Recent Events"));
  EXPECT_EQ(at(admin().get(autoscalerPath()), "/metadata/annotations"), "");
}

// On a scale of 8 that is 1000 high, 2 pods reach up to 750 and a count of 7 to 125.
TEST_F(Dashboard, PlotsADeploymentsPodsAndNotItsCount) {
  boost::json::value paused = deploymentObject({.ns = ns, .name = "web"}, 7);
  paused.at("spec").as_object()["paused"] = true;
  admin().create(paused);
  for (const char* name : {"a", "b"})
    admin().create(yaml("{apiVersion: v1, kind: Pod, metadata: {namespace: " + ns + ", name: " + name +
                        ", labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}"));
  admin().create(
      autoscalerObject("HorizontalPodAutoscaler", {.ns = ns, .name = "web"}, "Deployment", "maxReplicas: 9"));
  open();
  ASSERT_TRUE(visit("workload?group=apps&kind=Deployment&name=web", "HorizontalPodAutoscaler web"));
  look("deployment");
  EXPECT_THAT(browser->evaluate("document.querySelector('.plot [fill]').getAttribute('d')"),
              HasSubstr("V750.0"));
  EXPECT_THAT(browser->evaluate("document.querySelector('.plot .line').getAttribute('d')"),
              HasSubstr("V125.0"));
}

}  // namespace
}  // namespace rollscale::testing
