#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "k8sclient/manifests/files.h"
#include "k8sclient/manifests/yaml_writer.h"
#include "simulator/scenario/load_series.h"
#include "tests/support/client.h"
#include "tests/support/manifests.h"

namespace rollscale::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Commands : public ::testing::Test {
 protected:
  Result explainText(const std::string& text, Arguments more = {}) {
    more.insert(more.begin(), {"explain", "--now=2030-01-01T01:00:00Z", "-f", folder.write("in.yaml", text)});
    return runRollscale(more);
  }
  Result convertText(const std::string& text, const std::string& to = "autoscaler") {
    return runRollscale({"convert", "--to", to, "-f", folder.write("in.yaml", text)});
  }

  static std::string pod(const std::string& name, const std::string& containers, const std::string& usage,
                         const std::string& metadata = "", const std::string& started = "00:00") {
    return fmt::format(R"(
---
{{apiVersion: v1, kind: Pod, metadata: {{name: {0}, labels: {{app: web}}, {3}}}, spec: {{containers: [{1}]}},
  status: {{phase: Running, startTime: "2030-01-01T{4}:00Z", conditions: [{{type: Ready, status: "True", lastTransitionTime: "2030-01-01T{4}:00Z"}}]}}}}
---
{{apiVersion: metrics.k8s.io/v1beta1, kind: PodMetrics, metadata: {{name: {0}}}, timestamp: "2030-01-01T00:59:50Z", window: 15s, containers: [{2}]}}
)",
                       name, containers, usage, metadata, started);
  }

  static std::string deployment(const std::string& spec) {
    return fmt::format(
        R"({{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {{replicas: 2, selector: {{matchLabels: {{app: web}}}}}}}}
---
{{apiVersion: rollscale.dev/v1alpha1, kind: Autoscaler, metadata: {{name: web}}, spec: {{scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: web}}, maxReplicas: 10,
  behavior: {{scaleDown: {{stabilizationWindowSeconds: 0}}}}, {}}}}})",
        spec);
  }

  static std::string twoPods(const std::string& request, const std::string& usage) {
    const std::string container =
        "{name: app, resources: {requests: {cpu: " + request + "}, limits: {cpu: 9}}}";
    return pod("a", container, "{name: app, usage: {cpu: " + usage + "}}") +
           pod("b", container, "{name: app, usage: {cpu: " + usage + "}}");
  }

  std::string desired(const std::string& text) {
    return at(yaml(explainText(text, {"-o", "json"}).out), "/autoscalers/0/desiredReplicas");
  }

  Folder folder;
};

TEST_F(Commands, ExplainShowsTheWorkedExamples) {
  const std::string half = deployment(utilizationYaml("cpu", 50));
  EXPECT_THAT(explainText(half + twoPods("100m", "85m")).out,
              AllOf(HasSubstr("2 -> 4"), HasSubstr("1.7 x 2 pods is rounded up: 4 replicas"),
                    HasSubstr("45% to 55%")));
  for (const char* usage : {"45m", "55m"}) EXPECT_EQ(desired(half + twoPods("100m", usage)), "2") << usage;
  EXPECT_EQ(desired(half + twoPods("100m", "56m")), "3");
  EXPECT_THAT(explainText(deployment(utilizationYaml("cpu", 80)) + twoPods("10m", "9m")).out,
              HasSubstr("The target of 80% means 8m a pod, because the request is 10m"));
  EXPECT_THAT(explainText(deployment(utilizationYaml("cpu", 600)) + twoPods("10m", "60m")).out,
              AllOf(HasSubstr("600% means 60m a pod"), HasSubstr("stays at 2")));
}

TEST_F(Commands, AContainerWithoutARequestIsNamedAndCanBeExcluded) {
  const std::string pods = pod("a", "{name: app, resources: {requests: {cpu: 100m}}}, {name: proxy}",
                               "{name: app, usage: {cpu: 240m}}, {name: proxy, usage: {cpu: 5}}");
  EXPECT_THAT(explainText(deployment("") + pods).out,
              HasSubstr("container proxy of pod a has no cpu request"));
  EXPECT_EQ(desired(deployment("excludeContainers: [proxy]") + pods), "3");
}

TEST_F(Commands, AJobsPodCannotStopScaling) {
  const std::string pods =
      twoPods("100m", "160m") +
      pod("job", "{name: app}", "", "ownerReferences: [{kind: Job, name: backup, controller: true}]");
  EXPECT_EQ(desired(deployment("") + pods), "4");
  EXPECT_EQ(desired(deployment("calculation: Kubernetes") + pods), "2");
}

TEST_F(Commands, AWarmingPodsUsageIsLeftOut) {
  const std::string container = "{name: app, resources: {requests: {cpu: 100m}}}";
  const std::string pods = pod("a", container, "{name: app, usage: {cpu: 80m}}") +
                           pod("b", container, "{name: app, usage: {cpu: 400m}}", "", "00:58");
  EXPECT_EQ(desired(deployment("") + pods), "6");
  EXPECT_EQ(desired(deployment("warmUpSeconds: 180") + pods), "2");
}

TEST_F(Commands, UtilizationCanBeMeasuredAgainstTheFlavor) {
  const std::string flavors =
      "flavors: {overhead: {cpu: 100m}, sizes: [{cpu: 2, memory: 4Gi}, {cpu: 500m, memory: 1Gi}, {cpu: 1, "
      "memory: 2Gi}]}";
  EXPECT_THAT(explainText(deployment(flavors) + twoPods("450m", "800m")).out,
              HasSubstr("They use 1600m of 2 requested, which is 80%"));
  EXPECT_THAT(explainText(deployment(flavors) + twoPods("2", "1")).out, HasSubstr("no flavor holds pod a"));
}

TEST_F(Commands, OldSamplesCountAsMissingOnlyWhenRolloutAware) {
  const auto later = [&](const std::string& spec) {
    return at(yaml(runRollscale({"explain", "--now=2030-01-01T01:02:00Z", "-ojson", "-f",
                                 folder.write("in.yaml", deployment(spec) + twoPods("100m", "1m"))})
                       .out),
              "/autoscalers/0/desiredReplicas");
  };
  EXPECT_EQ(later(""), "2");
  EXPECT_EQ(later("calculation: Kubernetes"), "1");
}

TEST_F(Commands, BadInputGetsFileLineFieldAndStatus2) {
  const auto problem = [&](const std::string& text) {
    const Result result = explainText(text);
    EXPECT_EQ(result.status, 2);
    EXPECT_EQ(result.out, "");
    return result.err;
  };
  EXPECT_THAT(problem("apiVersion: argoproj.io/v1alpha1\nkind: Rollout\nmetadata: {name: web}\nspec:\n  "
                      "strategy:\n    canary:\n      steps:\n      - setWeight: 120\n"),
              HasSubstr("in.yaml:8: spec.strategy.canary.steps[0].setWeight: expected a whole number from 0 "
                        "to 100, found 120"));
  EXPECT_THAT(problem(deployment("pools: [{name: a, burstInto: b}, {name: b, targetName: b, burstInto: a}]")),
              HasSubstr("makes a cycle"));
  EXPECT_THAT(problem(deployment("pools: [{name: a, burstInto: b}]")), HasSubstr("no pool named \"b\""));
  EXPECT_THAT(problem(deployment("pools: [{name: a}, {name: b}]")), HasSubstr("are the same workload"));
  EXPECT_THAT(problem(deployment("pools: [{name: a, minReplicas: 11}]")),
              HasSubstr("below the sum of the pools' minReplicas"));
  EXPECT_THAT(problem(deployment("") + "\n---\n" + deployment("dryRun: true")),
              HasSubstr("is given twice, and the two differ"));
  const auto withStep = [](const std::string& step) {
    return "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: {strategy: "
           "{canary: {trafficRouting: {}, steps: [" +
           step + ", {setWeight: 120}]}}}}";
  };
  EXPECT_THAT(problem(withStep("{setWeight: 5, pause: {}}")),
              HasSubstr("steps[0]: a step does exactly one thing"));
  EXPECT_THAT(problem(withStep("{setCanaryScale: {replicas: 1}, setHeaderRoute: {name: a}}")),
              HasSubstr("steps[1].setWeight"));
  EXPECT_THAT(problem("{apiVersion: argoproj.io/v1alpha1, kind: rollout}"),
              HasSubstr("kind: must be written Rollout"));
  EXPECT_THAT(problem("{apiVersion: v1, kind: ConfigMap}"), HasSubstr("found no Rollout"));
  for (const Arguments& usage : {Arguments{},
                                 {"frobnicate"},
                                 {"run", "--mode=both"},
                                 {"explain", "-f", "absent.yaml"},
                                 {"explain", "--replicas=-1"}})
    EXPECT_EQ(runRollscale(usage).status, 2);
}

TEST_F(Commands, AStepMaySetAWeightAndAScaleTogether) {
  const auto canaryTargetAt = [&](int step) {
    const std::string files = fmt::format(R"(
{{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {{name: web}}, status: {{currentPodHash: new, stableRS: old, currentStepIndex: {0}}},
  spec: {{replicas: 10, selector: {{matchLabels: {{app: web}}}}, template: {1}, strategy: {{canary: {{trafficRouting: {{}}, steps: [
    {{setWeight: 20, setCanaryScale: {{replicas: 7}}}}, {{pause: {{}}, setCanaryScale: {{matchTrafficWeight: true}}}}]}}}}}}}}
---
{{apiVersion: apps/v1, kind: ReplicaSet, metadata: {{name: web-old, labels: {{app: web, rollouts-pod-template-hash: old}}}}, spec: {{replicas: 10}}}}
---
{{apiVersion: apps/v1, kind: ReplicaSet, metadata: {{name: web-new, labels: {{app: web, rollouts-pod-template-hash: new}}}}, spec: {{replicas: 1}}}})",
                                          step, podTemplateYaml("web", "app:2"));
    const Result result = explainText(files, {"-o", "json"});
    EXPECT_EQ(result.err, "");
    return at(yaml(result.out), "/rollouts/0/replicaSets/1/target");
  };
  EXPECT_EQ(canaryTargetAt(0), "7");
  EXPECT_EQ(canaryTargetAt(1), "2");
}

TEST_F(Commands, AnHpaOfARolloutWithoutStatusSaysWhatIsMissing) {
  const k8s::Key key{.ns = "shop", .name = "web"};
  EXPECT_THAT(explainText(k8s::formatYaml(rolloutObjects(key, 2, kCanary).back()) + "---\n" +
                          k8s::formatYaml(
                              autoscalerObject("HorizontalPodAutoscaler", key, "Rollout", "maxReplicas: 5")))
                  .out,
              HasSubstr("no rollout controller has written the Rollout's status.selector"));
}

TEST_F(Commands, ExplainDividesAmongPools) {
  const std::string other =
      "\n---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: spot}, spec: {replicas: 0, selector: "
      "{matchLabels: {app: spot}}}}";
  const boost::json::value answer =
      yaml(explainText(deployment("pools: [{name: a}, {name: b, targetName: spot, weight: 2}]") + other +
                           twoPods("100m", "240m"),
                       {"-o", "json"})
               .out);
  EXPECT_EQ(at(answer, "/autoscalers/0/pools/0/desiredReplicas") + " " +
                at(answer, "/autoscalers/0/pools/1/desiredReplicas"),
            "2 4");
}

constexpr std::string_view kHpaHead = "kind: HorizontalPodAutoscaler\nmetadata:\n  name: web\n";
constexpr std::string_view kHpaSpec =
    "spec:\n  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}\n  maxReplicas: 5\n";

TEST_F(Commands, ConvertGoesThereAndBack) {
  const std::string hpa = fmt::format(
      "apiVersion: autoscaling/v2\n{}{}  behavior: {{scaleUp: {{tolerance: 0.05}}}}\n", kHpaHead, kHpaSpec);
  const Result there = convertText(hpa + "status: {currentReplicas: 3}\n");
  EXPECT_EQ(at(yaml(there.out), "/kind"), "Autoscaler");
  const Result back = convertText(there.out + "  warmUpSeconds: 5\n", "hpa");
  EXPECT_EQ(yaml(back.out), yaml(hpa));
  EXPECT_THAT(back.err, AllOf(HasSubstr("loses warmUpSeconds"), HasSubstr("loses calculation RolloutAware")));
}

TEST_F(Commands, ConvertReadsCciJsonWithComments) {
  const Result result = convertText(
      "{\n\t\"kind\": \"HorizontalPodAutoscaler\",\n\t\"apiVersion\": \"cci/v2\",\n\t\"metadata\": "
      "{\"name\": \"a\"},   # its name\n\t\"spec\": {   # what to scale\n"
      "\t\t\"scaleTargetRef\": {\"kind\": \"Deployment\", \"name\": \"a\", \"apiVersion\": "
      "\"cci/v2\"},\n\t\t\"maxReplicas\": 5\t# at most\n\t}\n}");
  EXPECT_EQ(at(yaml(result.out), "/spec/maxReplicas"), "5") << result.err;
  EXPECT_THAT(result.err, HasSubstr("spec.flavors"));
}

TEST_F(Commands, ConvertDropsNothingSilently) {
  const auto refusal = [&](const std::string& version, const std::string& metadata, const std::string& spec) {
    const Result result = convertText(
        fmt::format("apiVersion: autoscaling/{}\n{}{}{}{}", version, kHpaHead, metadata, kHpaSpec, spec));
    EXPECT_EQ(result.status, 2);
    return result.err;
  };
  EXPECT_THAT(refusal("v2", "", "  behaviour: {}\n"), HasSubstr("in.yaml:8: spec.behaviour: unknown field"));
  EXPECT_THAT(refusal("v2", "", "  targetCPUUtilizationPercentage: 50\n"),
              HasSubstr("targetCPUUtilizationPercentage: unknown field"));
  EXPECT_THAT(refusal("v1", "  annotations: {autoscaling.alpha.kubernetes.io/metrics: '[{'}\n", ""),
              HasSubstr("in.yaml:5: metadata.annotations.autoscaling.alpha.kubernetes.io/metrics: not JSON"));
}

std::string hpaYaml(const std::string& metadata, const std::string& spec = "") {
  return "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {" + metadata +
         "}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9, " +
         spec + "}}\n---\n";
}

TEST_F(Commands, ConvertNamesWhatMustStayAndConvertsTheRest) {
  const Result result = convertText(hpaYaml("name: mailer, labels: {scaledobject.keda.sh/name: mailer}") +
                                    hpaYaml("name: web"));
  EXPECT_EQ(at(yaml(result.out), "/metadata/name"), "web");
  EXPECT_THAT(result.err, HasSubstr("mailer is left out: KEDA"));
}

TEST_F(Commands, ConvertCarriesAnHpaThatScalesToZero) {
  const Result result = convertText(hpaYaml("name: web",
                                            "minReplicas: 0, metrics: [{type: External, external: {metric: "
                                            "{name: a}, target: {type: Value, value: 1}}}]"));
  EXPECT_EQ(at(yaml(result.out), "/spec/minReplicas"), "0");
  EXPECT_THAT(result.err, HasSubstr("after idleAfter"));
}

TEST_F(Commands, ConvertSaysWhenAMetricWouldStopWithItsHpa) {
  const auto noteOn = [&](const std::string& metric) {
    return convertText(hpaYaml("name: web", "metrics: [{type: External, external: {metric: {" + metric +
                                                "}, target: {type: Value, value: 1}}}]"))
        .err;
  };
  EXPECT_THAT(noteOn("name: 'datadogmetric@shop:hits'"), HasSubstr("always-active"));
  EXPECT_THAT(noteOn("name: jobs, selector: {matchLabels: {type: sqs-queue-length}}"), HasSubstr("Zalando"));
  EXPECT_THAT(noteOn("name: jobs"), HasSubstr("serves the external metric jobs with no HPA"));
  EXPECT_THAT(convertText(hpaYaml("name: web, annotations: {metric-config.pods.a.json-path/port: '80'}")).err,
              HasSubstr("Zalando"));
  EXPECT_EQ(convertText(hpaYaml("name: web")).err, "");
}

TEST_F(Commands, NullFieldsAndARepeatedLabelChangeNothing) {
  const std::string metric =
      "type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}";
  const Result untidy = convertText(
      hpaYaml("name: web, labels: {a: b, a: b}", "metrics: [{pods: null, external: null, " + metric + "}]"));
  EXPECT_EQ(untidy.status, 0);
  EXPECT_EQ(untidy.out, convertText(hpaYaml("name: web, labels: {a: b}", "metrics: [{" + metric + "}]")).out);
  EXPECT_THAT(convertText(hpaYaml("name: web, labels: {a: b, a: c}")).err, HasSubstr("a: is given twice"));
}

TEST_F(Commands, AKindInLowerCaseIsTheSameWorkload) {
  for (const auto& [group, kind, lower] : {std::tuple("apps", "Deployment", "deployment"),
                                           std::tuple("apps.kruise.io", "CloneSet", "cloneset")}) {
    const auto targeting = [apiVersion = group](const std::string& type, const std::string& target) {
      return fmt::format(
          "---\n{{{}, metadata: {{name: web}}, spec: {{maxReplicas: 9, scaleTargetRef: {{apiVersion: {}/v1, "
          "kind: {}, name: web}}}}}}\n",
          type, apiVersion, target);
    };
    const std::string workload = fmt::format(
                                     "{{apiVersion: {}/v1, kind: {}, metadata: {{name: web}}, spec: "
                                     "{{replicas: 2, selector: {{matchLabels: {{app: web}}}}}}}}",
                                     group, kind) +
                                 twoPods("100m", "160m");
    const std::string hpa = targeting("apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler", lower);
    EXPECT_EQ(desired(workload + hpa), "4") << kind;
    EXPECT_THAT(
        explainText(workload + hpa + targeting("apiVersion: rollscale.dev/v1alpha1, kind: Autoscaler", kind))
            .out,
        HasSubstr("so this only observes"));
  }
}

TEST_F(Commands, ALimitStandsForAMissingRequest) {
  const std::string container = "{name: app, resources: {limits: {cpu: 100m}}}";
  EXPECT_EQ(desired(deployment("") + pod("a", container, "{name: app, usage: {cpu: 160m}}") +
                    pod("b", container, "{name: app, usage: {cpu: 160m}}")),
            "4");
}

TEST_F(Commands, ObjectsOfOneNameInTwoClustersAreTwo) {
  std::string text = deployment("pools: [{name: home}, {name: east, cluster: east}]");
  text +=
      "\n---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: "
      "{rollscale.dev/cluster: east}}, spec: {replicas: 3, selector: {matchLabels: {app: web}}}}";
  EXPECT_EQ(at(yaml(explainText(text, {"-o", "json"}).out), "/autoscalers/0/currentReplicas"), "5");
}

TEST_F(Commands, ConvertReadsKarmadaAndCloudBolt) {
  const auto federated = [&](const std::string& type, const std::string& heavier = "{clusterNames: [b]}") {
    return convertText(fmt::format(R"(
{{apiVersion: autoscaling.karmada.io/v1alpha1, kind: FederatedHPA, metadata: {{name: web}}, spec: {{scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: web}}, maxReplicas: 9}}}}
---
{{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {{name: p}}, spec: {{resourceSelectors: [{{apiVersion: apps/v1, kind: Deployment, name: web}}],
  placement: {{clusterAffinity: {{clusterNames: [a, b, c]}}, replicaScheduling: {{replicaSchedulingType: {}, weightPreference: {{staticWeightList: [
    {{targetCluster: {{clusterNames: [a, b, d]}}, weight: 1}}, {{targetCluster: {}, weight: 3}}]}}}}}}}}}})",
                                   type, heavier));
  };
  EXPECT_EQ(yaml(federated("Divided").out).at("spec").at("pools"),
            yaml("[{name: a, cluster: a, weight: 1}, {name: b, cluster: b, weight: 3}]"));
  EXPECT_EQ(yaml(federated("Divided", "{exclude: [a]}").out).at("spec").at("pools"),
            yaml("[{name: a, cluster: a, weight: 1}, {name: b, cluster: b, weight: 3}, {name: c, cluster: c, "
                 "weight: 3}]"));
  EXPECT_THAT(federated("Duplicated").err, HasSubstr("duplicates the replicas"));
  EXPECT_EQ(
      yaml(
          convertText(
              R"({"Web Tier": {"Lab": {"cpu_max_threshold": 100, "cpu_min_threshold": 0, "min_servers": 1, "max_servers": 2}}})")
              .out)
          .at("spec")
          .at("pools"),
      yaml("[{name: lab, minReplicas: 1, maxReplicas: 2, thresholds: {scaleBy: 1}}]"));
  EXPECT_THAT(convertText(R"({"a": {"b": {"min_servers": 1, "max_server": 2}}})").err,
              HasSubstr("a.b.max_server: unknown field"));
}

TEST_F(Commands, EveryExampleScenarioPlays) {
  int played = 0;
  for (const auto& entry : std::filesystem::directory_iterator(sourcePath("examples"))) {
    if (!entry.path().string().ends_with(".scenario.yaml")) continue;
    const Result result =
        runRollscale({"simulate", entry.path(), "-o", "json", "--report", folder / "report.html"});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_NE(at(yaml(result.out), "/policies/0/timeline/0/text"), "") << entry.path();
    EXPECT_THAT(k8s::readFile(folder / "report.html"),
                AllOf(HasSubstr("<svg"), Not(HasSubstr("http")), Not(HasSubstr("nan "))));
    ++played;
  }
  EXPECT_GE(played, 8);
}

std::string seriesOf(const std::string& csv, const std::string& column = "") {
  std::string text;
  try {
    for (const sim::LoadPoint& point : sim::parseLoadSeries("load.csv", csv, column).points)
      text += fmt::format("{}={} ", point.at.count() / 1000, point.requests);
  } catch (const k8s::InputError& error) {
    return error.what();
  }
  return text;
}

TEST(LoadSeries, ReadsWhatGrafanaAndSpreadsheetsExport) {
  for (const char* csv :
       {"0,1.5\n60,1200",
        "\xEF\xBB\xBF\"Time\",\"sum(rate)\"\r\n2025-01-02 03:04:00,1.5 req/s\r\n2025-01-02 "
        "03:04:30,\r\n2025-01-02 03:05:00,1.2K req/s\r\n",
        "sep=;\nMy load\n\nTime;Requests\n9:00;1,5\n9:01;1200\n;\n",
        "t\tv\n1735787100000\t1200\n1735787040000\t1.5\n", "Time,Load\n0s,1.5\n1m,\"1,200\"\n",
        "rps,timestamp\n1.5,1735787040\n1200,1735787100\n", "1.5,2025-01-02 03:04\n1200,2025-01-02 03:05\n",
        ",ts,rps\n0,2025-01-02 03:04,1.5\n1,2025-01-02 03:05,1200\n",
        "Date;Time;Load\n13.01.2025;23:59;1,5\n14.01.2025;00:00;1.200,0\n",
        "host,time,load\nweb,0,1.5\nweb,30,n/a\nweb,60,1 200\n",
        "Time,\"a \"\"b\"\"\nc\",Remarks\r0,1.5,fine\r60,1200,\"up, a lot\"\r"}) {
    EXPECT_EQ(seriesOf(csv), "0=1.5 60=1200 ") << csv;
  }
  EXPECT_EQ(seriesOf("Time,a,b\n0,1,2\n", "B"), "0=2 ");
}

TEST(LoadSeries, ReadsDatesThatHaveOneReading) {
  for (const auto& [first, next] : {std::pair("12.03.2025 23:59", "13.03.2025 00:00"),
                                    {"3/12/2025 11:59 PM", "3/13/2025 12:00 AM"},
                                    {"01/02/2025 10:00", "01/02/2025 10:01"},
                                    {"3 Mar 2025 10:00", "3 March 2025 10:01:00"},
                                    {"\"Mar 3, 2025 10:00\"", "03-Mar-2025 10:01"},
                                    {"2025-03-03T10:00:00.000000001Z", "2025-03-03T11:01:00+01:00"},
                                    {"2025/03/03 10:00 UTC", "2025-03-03 05:01:00-0500"},
                                    {"23h59m", "1d"}}) {
    EXPECT_EQ(seriesOf(fmt::format("Time,a\n{},1\n{},2\n", first, next)), "0=1 60=2 ") << first;
  }
}

TEST(LoadSeries, CountsItsGaps) {
  EXPECT_EQ(sim::parseLoadSeries("load.csv", "t,v\n0,1\n1,\n2,NaN\n3,null\n4,2\n", "").gaps, 3);
  EXPECT_EQ(seriesOf("t,v\n0,\n60,1\n"), "60=1 ") << "times count from the first row, even a gap";
}

TEST(LoadSeries, StopsWhereAFileIsAmbiguous) {
  EXPECT_THAT(seriesOf("Time,a,b\n0,1,2\n"), HasSubstr("set load.column"));
  EXPECT_THAT(seriesOf("Time,a\n01/02/2025,1\n02/02/2025,1\n"), HasSubstr("day first or month first"));
  EXPECT_THAT(seriesOf("Time,a\n01/02/25 10:00,1\n"),
              HasSubstr("load.csv:2: \"01/02/25 10:00\" is not a time"));
  EXPECT_THAT(seriesOf("Time,a\n13/02/2025,1\n02/14/2025,1\n"),
              HasSubstr("load.csv:3: \"02/14/2025\" is not a time"));
  EXPECT_THAT(seriesOf("Time;a\n0;1.730\n"), HasSubstr("could be read in two ways"));
  EXPECT_THAT(seriesOf("Time,a\n46024.5833,1\n"), HasSubstr("a spreadsheet's day number"));
  EXPECT_THAT(seriesOf("Time;a\n0;1,200\n"), HasSubstr("could be read in two ways"));
  EXPECT_THAT(seriesOf("Time,a\n0,1\n60,1\n30,1\n"), HasSubstr("load.csv:4: the times are not in order"));
}

}  // namespace
}  // namespace rollscale::testing
