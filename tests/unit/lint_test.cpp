#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/client.h"

namespace rollscale::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kWorkload = R"(apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    spec:
      containers:
        - {name: app, resources: {requests: {cpu: 1}}}
        - {name: logs, resources: {requests: {cpu: 2}}}
)";

constexpr const char* kAutoscaler = R"(apiVersion: rollscale.dev/v1alpha1
kind: Autoscaler
metadata: {name: scaler}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
)";

using Edits = std::vector<std::pair<std::string, std::string>>;

std::string edited(std::string text, const Edits& edits) {
  for (const auto& [from, to] : edits) {
    EXPECT_THAT(text, HasSubstr(from));
    boost::replace_first(text, from, to);
  }
  return text;
}

class Lint : public ::testing::Test {
 protected:
  // Each finding as "file:line severity".
  std::vector<std::string> lint(const std::string& workload, const std::string& autoscaler) {
    folder.write("workload.yaml", workload);
    folder.write("scaler.yaml", autoscaler);
    const Result result = runRollscale({"lint", "-f", folder / "", "-o", "json"});
    const boost::json::value report = yaml(result.out);
    std::vector<std::string> found;
    words.clear();
    for (const k8s::Field& finding : k8s::Field(report)["findings"].items()) {
      found.push_back(fmt::format("{}:{} {}", std::filesystem::path(finding["file"].text()).stem().string(),
                                  finding["line"].text(), finding["severity"].text()));
      words += finding["problem"].text() + "; " + finding["remedy"].text() + "\n";
    }
    const bool mistaken =
        std::ranges::any_of(found, [](const std::string& each) { return each.ends_with("error"); });
    EXPECT_EQ(result.status, mistaken ? 1 : 0) << result.err;
    return found;
  }
  std::vector<std::string> lintEdits(const Edits& ofWorkload, const Edits& ofAutoscaler) {
    return lint(edited(kWorkload, ofWorkload), edited(kAutoscaler, ofAutoscaler));
  }

  static std::string hpa(const std::string& kind = "Deployment", const std::string& version = "apps/v1") {
    return fmt::format(
        "---\n{{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {{name: stock}}, "
        "spec: {{maxReplicas: 3, scaleTargetRef: {{apiVersion: {}, kind: {}, name: web}}}}}}\n",
        version, kind);
  }

  Folder folder;
  std::string words;
};

TEST_F(Lint, NamesTheLineAndTheRemedyOfEachMistake) {
  struct Case {
    Edits workload;
    Edits autoscaler;
    std::string place;
    std::string words;
  };
  const Edits onContainer{{"type: Resource", "type: ContainerResource"},
                          {"resource:", "containerResource:"},
                          {"name: cpu", "name: cpu\n        container: ap"}};
  for (const Case& each : std::vector<Case>{
           {{}, {{"name: web}", "name: wbe}"}}, "scaler:5", "Deployment wbe, which is not among the files"},
           {{{"Deployment", "StatefulSet"}}, {}, "scaler:5", "kind: StatefulSet"},
           {{}, {{"apps/v1", "extensions/v1beta1"}}, "scaler:5", "apiVersion: apps/v1"},
           {{{"{name: web}", "{name: web, namespace: a}"}},
            {{"scaler}", "scaler, namespace: b}"}},
            "scaler:5",
            "one namespace"},
           {{{"Deployment", "DaemonSet"}}, {{"Deployment", "DaemonSet"}}, "scaler:5", "no /scale"},
           {{}, {{"name: cpu", "name: CPU"}}, "scaler:10", "write cpu or memory"},
           {{{"cpu: 2", "memory: 2"}}, {}, "workload:10", "set resources.requests.cpu"},
           {{}, onContainer, "scaler:11", "name one of app, logs"},
           {{},
            {{"  metrics:", "  excludeContainers: [log]\n  metrics:"}},
            "scaler:7",
            "name one of app, logs"},
           {{},
            {{"  metrics:", "  excludeContainers: [app, logs]\n  metrics:"}},
            "scaler:7",
            "every container"},
           {{},
            {{"maxReplicas: 5", "maxReplicas: 5\n  minReplicas: 6"}},
            "scaler:6",
            "may not be below minReplicas"},
           {{},
            {{"maxReplicas: 5",
              "maxReplicas: 5\n  pools: [{name: a, minReplicas: 3}, {name: b, cluster: b, minReplicas: 3}]"}},
            "scaler:6",
            "the sum"},
           {{}, {{"averageUtilization", "averageUtilisation"}}, "scaler:11", "unknown field"},
           {{}, {{"rollscale.dev/v1alpha1", "autoscaling/v2"}}, "scaler:1", "rollscale.dev/v1alpha1"}}) {
    EXPECT_THAT(lintEdits(each.workload, each.autoscaler), ElementsAre(each.place + " error")) << each.words;
    EXPECT_THAT(words, HasSubstr(each.words));
  }
}

TEST_F(Lint, AcceptsWhatWorksInACluster) {
  EXPECT_THAT(lintEdits({}, {}), IsEmpty());
  EXPECT_THAT(lintEdits({{"requests: {cpu: 2}", "limits: {cpu: 2}"}}, {{"Deployment", "deployment"}}),
              IsEmpty());
  EXPECT_THAT(lintEdits({}, {{"scaler}", "scaler, namespace: shop}"}}), IsEmpty());
  EXPECT_THAT(lintEdits({{"cpu: 2", "memory: 2"}},
                        {{"Utilization, averageUtilization", "AverageValue, averageValue"}}),
              IsEmpty());
  EXPECT_THAT(
      lintEdits({{"cpu: 2", "memory: 2"}},
                {{"  metrics:", "  excludeContainers: [logs, istio-proxy, ours]\n  metrics:"},
                 {"scaler}", "scaler, annotations: {rollscale.dev/injected-containers: 'theirs, ours'}}"}}),
      IsEmpty());
  folder.write("values.yaml", "replicaCount: 1");
  folder.write("Chart.yaml", "{apiVersion: v2, name: web}");
  folder.write("limits.yaml",
               "{apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: Container, "
               "default: {cpu: 1}}]}}");
  EXPECT_THAT(lintEdits({{"cpu: 2", "memory: 2"}}, {}), IsEmpty());
}

TEST_F(Lint, FindsTwoAutoscalersOnOneTarget) {
  const std::string scaledObject =
      "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: keda}, spec: "
      "{scaleTargetRef: {name: web}}}\n";
  EXPECT_THAT(lint(kWorkload, kAutoscaler + hpa()), ElementsAre("scaler:13 error"));
  EXPECT_THAT(words,
              HasSubstr("Autoscaler scaler and HorizontalPodAutoscaler stock both scale Deployment web"));
  EXPECT_THAT(lint(kWorkload, kAutoscaler + scaledObject), ElementsAre("scaler:13 error"));
  EXPECT_THAT(lint(kWorkload, kAutoscaler + ("  dryRun: true\n" + hpa())), IsEmpty());
  EXPECT_THAT(
      lint(kWorkload,
           scaledObject +
               edited(hpa(), {{"stock}", "stock, ownerReferences: [{kind: ScaledObject, name: keda}]}"}})),
      IsEmpty());
}

TEST_F(Lint, AcceptsAnHpaThatKedaAdoptsOrThatLendsItsMetrics) {
  EXPECT_THAT(lint(kWorkload, hpa() + "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: "
                                      "{name: keda}, spec: {scaleTargetRef: {name: web}, "
                                      "advanced: {horizontalPodAutoscalerConfig: {name: stock}}}}"),
              IsEmpty());
  const std::string muted = edited(
      hpa(),
      {{"v1", "v2"},
       {"maxReplicas",
        "behavior: {scaleUp: {selectPolicy: Disabled}, scaleDown: {selectPolicy: Disabled}}, maxReplicas"}});
  const std::string borrower =
      edited(hpa(), {{"autoscaling/v1", "rollscale.dev/v1alpha1"},
                     {"HorizontalPodAutoscaler", "Autoscaler"},
                     {"maxReplicas: 3", "metricsFrom: {kind: HorizontalPodAutoscaler, name: stock}"}});
  const std::string workload = edited(kWorkload, {{"cpu: 2", "memory: 2"}});
  EXPECT_THAT(lint(workload, muted + borrower), ElementsAre("workload:10 error"));
  EXPECT_THAT(
      lint(workload, muted + edited(borrower, {{"metricsFrom", "excludeContainers: [logs], metricsFrom"}})),
      IsEmpty());
}

TEST_F(Lint, FollowsAWorkloadRefAndWarnsOfReplicasAndRoutedCanaries) {
  const std::string rollout = R"(apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec:
  replicas: 3
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  strategy: {canary: {stableService: a, canaryService: b, trafficRouting: {smi: {}}}}
)";
  const std::string stock = rollout + hpa("Rollout", "argoproj.io/v1alpha1");
  EXPECT_THAT(lint(kWorkload, stock), ElementsAre("scaler:5 warning", "scaler:9 warning"));
  EXPECT_THAT(lint(edited(kWorkload, {{"cpu: 1", "memory: 1"}}), stock),
              ::testing::Contains("workload:9 error"));
  EXPECT_THAT(lint("", stock), ::testing::Contains("scaler:6 error"));
  EXPECT_THAT(lint(kWorkload, edited(stock, {{"{name: web}", "{name: web, resourceVersion: '7'}"},
                                             {", trafficRouting: {smi: {}}", ""}})),
              IsEmpty());
}

TEST_F(Lint, ReportsEveryItemOfAListAtItsOwnLine) {
  const std::string list = "apiVersion: v1\nkind: List\nitems:\n- " + edited(hpa().substr(4), {{"3", "0"}}) +
                           "- " + edited(hpa().substr(4), {{"v1", "v2"}, {"3", "-1"}});
  EXPECT_THAT(lint(kWorkload, list), ElementsAre("scaler:4 error", "scaler:5 error"));
  EXPECT_THAT(runRollscale({"convert", "-f", folder / "scaler.yaml"}).err,
              HasSubstr("scaler.yaml:4: items[0].spec.maxReplicas"));
  EXPECT_EQ(runRollscale({"lint", "-f", folder.write("scaler.yaml", "a: [")}).status, 2);
  EXPECT_EQ(runRollscale({"lint", "-f", folder.write("scaler.yaml", "")}).status, 2);
}

TEST_F(Lint, FindsNoMistakeInOurExamples) {
  const Result result = runRollscale({"lint", "-f", sourcePath("examples")});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, ::testing::ContainsRegex("0 mistakes and [0-9]+ warnings in 8 autoscalers"));
}

TEST_F(Lint, RefusesEachScheduleThatTheOperatorWouldIgnore) {
  EXPECT_THAT(
      lint(edited(kWorkload, {{"{name: web}", "{name: web, annotations: {rollscale.dev/hold: 30s}}"}}),
           std::string(kAutoscaler) + R"(  schedules:
    - {name: cron, start: 0 8 * * 8, end: 0 9 * * *, minReplicas: 2}
    - {name: zone, start: 0 8 * * *, end: 0 9 * * *, timeZone: Berlin, minReplicas: 2}
    - {name: date, start: 2027-13-01T00:00, end: 2028-01-01T00:00, minReplicas: 2}
    - {name: high, start: 0 8 * * *, end: 0 9 * * *, minReplicas: 6}
)"),
      ::testing::UnorderedElementsAre("scaler:13 error", "scaler:14 error", "scaler:15 error",
                                      "scaler:16 warning", "workload:3 error"));
  EXPECT_THAT(lintEdits({}, {{"maxReplicas: 5", "maxReplicas: 5\n  minReplicas: 0"}}),
              ElementsAre("scaler:7 error"));
  EXPECT_THAT(words, HasSubstr("something to wake it"));
}

}  // namespace
}  // namespace rollscale::testing
