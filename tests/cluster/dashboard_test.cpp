#include <regex>

#include <fmt/core.h>

#include "k8sclient/manifests/files.h"
#include "tests/cluster/browser.h"
#include "tests/cluster/cluster_test.h"
#include "tests/cluster/fault_proxy.h"

namespace rollscale::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Dashboard : public ClusterTest {
 protected:
  void open(const std::string& kubeconfig = plane().kubeconfig()) {
    process = std::make_unique<Process>(
        Arguments{buildPath("rollscale"), "dashboard", "--kubeconfig=" + kubeconfig, "-n", ns});
    ASSERT_TRUE(eventually([&] { return process->log().ends_with("/\n"); })) << process->log();
    url = process->log().substr(0, process->log().size() - 1);
  }

  std::string page(const std::string& link) {
    std::string body;
    eventually([&] { return (body = fetch(url, "/" + link).body).find("Loading") == std::string::npos; });
    return body;
  }

  // What a browser would send for the form as it stands, with some fields changed.
  k8s::Response submit(const std::string& form, std::map<std::string, std::string> fields) {
    const std::regex control(
        R"re(<input[^>]* name="(\w+)" value="([^"]*)"|<select name="(\w+)">(?:<option value="[^"]*">[^<]*</option>)*?<option value="([^"]*)" selected)re");
    for (std::sregex_iterator match(form.begin(), form.end(), control); match != std::sregex_iterator();
         ++match)
      fields.emplace(match->str(1) + match->str(3), match->str(2) + match->str(4));
    std::string body;
    for (const auto& [name, value] : fields) body += name + "=" + k8s::escape(value) + "&";
    return Client({.server = k8s::parseEndpoint(url, "url", false)})
        .send({.method = k8s::Method::Post, .path = "/policy", .body = body});
  }

  std::unique_ptr<Process> process;
  std::string url;
};

class DashboardInABrowser : public Dashboard {
 protected:
  void SetUp() override {
    if (findProgram("chromium").empty()) return missing("chromium");
    Dashboard::SetUp();
  }

  // The page must fit a phone and a desktop. ROLLSCALE_SCREENSHOTS names a folder for pictures.
  static std::string look(Browser& browser, const std::string& name) {
    for (const int width : {390, 1280}) {
      browser.setWidth(width);
      EXPECT_EQ(browser.evaluate("[...document.querySelectorAll('html, .scroll')].every((box) => "
                                 "box.scrollWidth <= box.clientWidth)"),
                "true")
          << name << " is wider than " << width;
      if (const std::string folder = k8s::environment("ROLLSCALE_SCREENSHOTS"); !folder.empty())
        browser.photograph(fmt::format("{}/{}-{}.png", folder, name, width));
    }
    return browser.document();
  }
};

TEST_F(Dashboard, NeedsItsTokenAndLoopback) {
  open();
  const std::string origin = url.substr(0, url.rfind('/', url.size() - 2));
  for (const std::string& path : {std::string("/"), std::string("/policy"), "/" + std::string(32, '0') + "/"})
    EXPECT_EQ(fetch(origin, path).status, 403);
  EXPECT_THAT(page(""), HasSubstr("There are no Rollouts"));
  if (isolated) {
    EXPECT_THAT(cli({"dashboard", "--listen=0.0.0.0:0"}).err, HasSubstr("must be a loopback address"));
  }
}

TEST_F(DashboardInABrowser, SaysWhenItIsLoadingCutOffOrGone) {
  FaultProxy proxy(plane().certificate(), plane().config());
  proxy.holding = true;
  open(plane().kubeconfigFor("{token: admin}", proxy.url()));
  Browser browser;
  browser.open(url);
  EXPECT_THAT(look(browser, "loading"), HasSubstr("Loading"));
  proxy.holding = false;
  EXPECT_TRUE(browser.shows("There are no Rollouts"));
  look(browser, "empty");
  proxy.refusing = true;
  EXPECT_TRUE(browser.shows("cannot watch rollouts"));
  look(browser, "cut-off");
  process.reset();
  EXPECT_TRUE(browser.shows("this page is out of date"));
  look(browser, "gone");
}

TEST_F(DashboardInABrowser, APolicyIsMadeAndDeletedByKeyboard) {
  stageRelease(2, kBlueGreen);
  metrics().setUsage(ns, [](const auto&, const auto&) { return MetricsApis::Usage{.cpuMilli = 140}; });
  awaitSamples();
  open();
  Browser browser;
  const auto activate = [&](const std::string& selector, const std::string& outcome) {
    if (!browser.tabTo(selector)) return false;
    browser.pressEnter();
    return browser.shows(outcome);
  };
  browser.open(url);
  ASSERT_TRUE(browser.shows(ns + "/web"));
  ASSERT_TRUE(browser.tabTo("td a"));
  browser.evaluate("refresh()");
  browser.pressEnter();
  ASSERT_TRUE(browser.shows("Nothing autoscales it")) << "the focus was lost as the list refreshed";
  ASSERT_TRUE(activate("#live a", "Workload and pod range"));
  ASSERT_TRUE(browser.tabTo("[name=max]"));
  browser.type("3");
  ASSERT_TRUE(browser.tabTo("[name=behavior]"));
  browser.type("c");
  ASSERT_TRUE(browser.tabTo("[name=scaleDownWindow]"));
  browser.type("45");
  browser.pressEnter();
  ASSERT_TRUE(browser.shows("What it would decide now"));
  EXPECT_THAT(look(browser, "preview"),
              AllOf(HasSubstr("2 -&gt; 3"), HasSubstr("stabilizationWindowSeconds: 45")));
  ASSERT_TRUE(activate("[value=save]", "Autoscaler web"));
  EXPECT_EQ(at(admin().get(autoscalerPath()), "/spec/maxReplicas"), "3");

  // Stopping each submission after the page has seen it keeps the page in its busy state.
  ASSERT_TRUE(activate("#live a", "Edit policy web"));
  browser.evaluate(
      "sent = 0; addEventListener('submit', (event) => { sent += !event.defaultPrevented; "
      "event.preventDefault(); })");
  ASSERT_TRUE(activate("[value=preview]", "Working"));
  browser.pressEnter();
  EXPECT_EQ(browser.evaluate("sent"), "1");
  look(browser, "busy");

  browser.open(url + "policy?name=web&namespace=" + ns);
  ASSERT_TRUE(activate("[value=delete]", "Filter by name"));
  EXPECT_TRUE(admin().send({.path = autoscalerPath()}).notFound());
}

TEST_F(DashboardInABrowser, ShowsWorkloadsWithClusterTextAsText) {
  open();
  Browser browser;
  const auto render = [&](const std::string& link, const std::string& name) {
    browser.open(url + link);
    return look(browser, name);
  };
  stageRelease(10, kCanary);
  createRollout(2, "canary: {maxSurge: '<img src=x>'}", "worrying");
  metrics().setUsage(ns, [](const auto&, const auto&) { return MetricsApis::Usage{.cpuMilli = 70}; });
  for (const char* kind : {"HorizontalPodAutoscaler", "Autoscaler"})
    admin().create(autoscalerObject(kind, {.ns = ns, .name = "web"}, "Rollout",
                                    "maxReplicas: 20, " + utilizationYaml("cpu", 50)));
  admin().create(yaml("{apiVersion: v1, kind: Event, metadata: {namespace: " + ns +
                      ", name: e}, involvedObject: {name: web, namespace: " + ns +
                      "}, message: '<img src=x>', lastTimestamp: '2100-01-01T00:00:00Z'}"));
  startOperator("sidecar");
  ASSERT_TRUE(eventually([&] { return conditionReason("ScalingActive") == "ValidMetricFound"; }));

  const std::string list = render("", "list");
  EXPECT_LT(list.find(ns + "/worrying"), list.find(ns + "/web"));
  const std::string link = "workload?group=argoproj.io&kind=Rollout&name=web&namespace=" + ns;
  page(link);
  EXPECT_THAT(render(link, "workload"),
              AllOf(HasSubstr("<td>canary</td><td>2 of 2</td><td>2</td><td>20%</td>"),
                    HasSubstr("45% to 55%"), HasSubstr("<h2>HorizontalPodAutoscaler web</h2>"),
                    HasSubstr("&lt;img src=x&gt;"), Not(HasSubstr("<img"))));
  EXPECT_THAT(render("policy?name=web&namespace=" + ns, "form"), HasSubstr(R"(<div id="custom" hidden)"));
  EXPECT_THAT(render("policy?name=absent&namespace=" + ns, "error"), HasSubstr("not found"));
}

TEST_F(Dashboard, CreatesEditsAndDeletesAPolicy) {
  admin().create(deploymentObject({.ns = ns, .name = "web"}, 1));
  open();
  const std::string blank = page("policy?target=web");
  EXPECT_THAT(submit(blank, {{"action", "save"}, {"kind", "Deployment"}, {"min", "20"}}).body,
              AllOf(HasSubstr("may not be below minReplicas"), HasSubstr(R"(name="min" value="20")")));
  EXPECT_THAT(submit(blank, {{"action", "preview"}, {"kind", "Deployment"}, {"min", "3"}}).body,
              AllOf(HasSubstr("1 -&#62; 3"), HasSubstr("minReplicas: 3")));
  EXPECT_TRUE(admin().send({.path = autoscalerPath()}).notFound());
  ASSERT_EQ(submit(blank, {{"action", "save"}, {"kind", "Deployment"}, {"scaleUpTolerance", "0.05"}}).status,
            303);

  const std::string link = "policy?name=web&namespace=" + ns;
  const std::string stale = page(link);
  admin().patch(autoscalerPath(),
                "spec: {warmUpSeconds: 30, behavior: {scaleDown: {policies: [{type: Pods, value: 1, "
                "periodSeconds: 5}, {type: Percent, value: 9, periodSeconds: 9}]}}}");
  EXPECT_THAT(submit(stale, {{"action", "save"}, {"max", "7"}}).body,
              HasSubstr("Someone else has changed this policy"));
  boost::json::value expected = admin().get(autoscalerPath()).at("spec");
  ASSERT_EQ(submit(page(link), {{"action", "save"}, {"max", "7"}, {"scaleDownValue", "2"}}).status, 303);
  expected.at("maxReplicas") = 7;
  expected.at("behavior").at("scaleDown").at("policies").at(0).at("value") = 2;
  EXPECT_EQ(admin().get(autoscalerPath()).at("spec"), expected);

  ASSERT_EQ(submit(page(link), {{"action", "delete"}}).status, 303);
  EXPECT_TRUE(admin().send({.path = autoscalerPath()}).notFound());
}

}  // namespace
}  // namespace rollscale::testing
