#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "tests/support/process.h"
#include "tests/unit/simulated_operator.h"

namespace rollscale::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kMuted =
    "behavior: {scaleUp: {selectPolicy: Disabled}, scaleDown: {selectPolicy: Disabled, "
    "stabilizationWindowSeconds: 0}}";

// The HPA wants 50% CPU, so at 100% the count doubles and at 10% it falls.
class Borrowing : public SimulatedOperator {
 protected:
  void startBorrowing(const std::string& own = "") {
    cpuOf = [this](const sim::Stored&) { return cpu; };
    cpu = 50;
    create(deploymentObject(key, 4));
    create(
        yaml("{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {namespace: shop, name: web}, "
             "spec: {scaleTargetRef: {name: web}, advanced: {horizontalPodAutoscalerConfig: {name: web, " +
             std::string(kMuted) + "}}}}"));
    create(autoscalerObject(
        "HorizontalPodAutoscaler", key, "Deployment",
        fmt::format("minReplicas: 2, maxReplicas: 8, {}, {}", utilizationYaml("cpu", 50), kMuted)));
    create(autoscalerObject("Autoscaler", key, "Deployment",
                            own + "metricsFrom: {kind: ScaledObject, name: web}"));
    start();
  }
  Count sizeAt(std::int64_t level) {
    cpu = level;
    clock.advance(7min);
    return replicasOf("deployments");
  }
  void annotate(const std::string& pause, const std::string& value) {
    cluster.patch(
        "scaledobjects", key,
        yaml(fmt::format("metadata: {{annotations: {{autoscaling.keda.sh/{}: {}}}}}", pause, value)));
  }
  void kedaWrites(Count replicas) {
    cluster.patch("deployments", key, {{"spec", {{"replicas", replicas}}}}, "keda");
  }
  std::string conditions() { return read("autoscalers", "/status/conditions"); }
};

TEST_F(Borrowing, TakesTheMetricsAndTheBoundsAndCanOnlyNarrowThem) {
  startBorrowing("minReplicas: 3, maxReplicas: 50, ");
  EXPECT_EQ(sizeAt(100), 8);
  EXPECT_EQ(sizeAt(1), 3);
  cluster.patch("horizontalpodautoscalers", key,
                yaml("spec: {maxReplicas: 5, " + utilizationYaml("cpu", 5) + "}"));
  EXPECT_EQ(sizeAt(10), 5);
}

TEST_F(Borrowing, APinStaysWithinWhatTheMutedHpaEnforces) {
  startBorrowing("behavior: {}, ");
  cluster.patch(
      "autoscalers", key,
      yaml(
          R"(metadata: {annotations: {rollscale.dev/pin: '{"minReplicas":30,"until":"2030-01-01T00:00:00Z"}'}})"));
  EXPECT_EQ(sizeAt(1), 8);
  EXPECT_EQ(read("autoscalers", "/status/bounds/setBy"), "pin");
  cluster.patch("autoscalers", key, yaml("metadata: {annotations: {rollscale.dev/pin: null}}"));
  clock.advance(4min);
  EXPECT_EQ(replicasOf("deployments"), 8);
  EXPECT_EQ(sizeAt(1), 2);
}

TEST_F(Borrowing, ObservesUntilBothDirectionsAreMuted) {
  startBorrowing();
  cluster.patch("horizontalpodautoscalers", key, yaml("spec: {behavior: {scaleDown: {selectPolicy: Max}}}"));
  EXPECT_EQ(sizeAt(100), 4);
  EXPECT_THAT(conditions(), HasSubstr("NotMuted"));
  EXPECT_EQ(read("autoscalers", "/status/desiredReplicas"), "8");
}

TEST_F(Borrowing, APauseThatCompletesTheMutingIsNoHandOver) {
  startBorrowing();
  cluster.patch("scaledobjects", key,
                yaml("spec: {advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleUp: null}}}}"));
  annotate("paused-scale-out", "'true'");
  EXPECT_EQ(sizeAt(1), 4);
  EXPECT_THAT(conditions(), HasSubstr("NotMuted"));
}

TEST_F(Borrowing, ObeysEachPauseInItsDirection) {
  startBorrowing();
  annotate("paused-scale-in", "yes please");
  EXPECT_EQ(sizeAt(1), 4);
  EXPECT_EQ(sizeAt(100), 8);
  annotate("paused-scale-in", "'false'");
  annotate("paused-scale-out", "'true'");
  EXPECT_EQ(sizeAt(1), 2);
  EXPECT_EQ(sizeAt(100), 2);
  annotate("paused-scale-out", "null");
  for (const char* pause : {"paused", "paused-replicas"}) {
    annotate(pause, "'1'");
    EXPECT_EQ(sizeAt(100), 2);
    EXPECT_THAT(conditions(), HasSubstr(R"("reason":"Paused")"));
    annotate(pause, "null");
  }
  EXPECT_EQ(sizeAt(100), 8);
}

TEST_F(Borrowing, LeavesZeroToKedaAndForgetsWhatCameBefore) {
  startBorrowing("behavior: {}, ");
  ASSERT_EQ(sizeAt(100), 8);
  // The second time, it is asleep for too short a time to be seen.
  for (const Duration asleep : {Duration(20s), Duration(0)}) {
    cpu = 50;
    clock.advance(20s);
    kedaWrites(0);
    clock.advance(asleep);
    ASSERT_EQ(replicasOf("deployments"), 0);
    kedaWrites(2);
    EXPECT_EQ(sizeAt(50), 2);
    EXPECT_THAT(conditions(), Not(HasSubstr("Contested")));
    ASSERT_EQ(sizeAt(100), 8);
  }
}

TEST_F(Borrowing, StillPutsBackWhatASyncHasLowered) {
  startBorrowing();
  ASSERT_EQ(sizeAt(100), 8);
  cluster.patch("deployments", key, {{"spec", {{"replicas", 2}}}}, "argocd-controller");
  clock.advance(1s);
  EXPECT_EQ(replicasOf("deployments"), 8);
  annotate("paused-scale-out", "'true'");
  clock.advance(11min);
  cluster.patch("deployments", key, {{"spec", {{"replicas", 2}}}}, "argocd-controller");
  EXPECT_EQ(sizeAt(100), 2);
}

TEST_F(Borrowing, SaysWhyItCannotBorrow) {
  startBorrowing();
  const auto expectToSay = [&](const std::string& words) {
    EXPECT_EQ(sizeAt(100), 4);
    EXPECT_THAT(conditions(), HasSubstr(words));
  };
  create(yaml(
      "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop, name: other}, "
      "spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}"));
  expectToSay("HorizontalPodAutoscaler other scales the same workload");
  cluster.patch("horizontalpodautoscalers", key, yaml("spec: {scaleTargetRef: {name: api}}"));
  expectToSay("it scales Deployment api");
  cluster.patch("scaledobjects", key, yaml("spec: {idleReplicaCount: 1}"));
  expectToSay("idleReplicaCount");
  cluster.patch("autoscalers", key, yaml("spec: {metricsFrom: {name: none}}"));
  expectToSay("ScaledObject none: it does not exist");
}

class ConvertingKeda : public ::testing::Test {
 protected:
  Result convert(const std::string& text, Arguments flags = {}) {
    flags.insert(flags.begin(), {"convert", "-f", folder.write("in.yaml", text)});
    return runRollscale(flags);
  }
  static std::string scaledObject(const std::string& triggers, const std::string& spec = "") {
    return "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web, namespace: shop, "
           "labels: {team: a, scaledobject.keda.sh/name: web}}, "
           "spec: {scaleTargetRef: {name: web}, " +
           spec + "triggers: [" + triggers + "]}}\n";
  }
  static std::string hpa(const std::string& metadata) {
    return "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop, " +
           metadata +
           "}, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}\n";
  }
  Folder folder;
};

TEST_F(ConvertingKeda, AScaledObjectOrItsHpaOrBothGiveOneAutoscalerThatLintAccepts) {
  const std::string owned =
      hpa("name: keda-hpa-web, labels: {team: a, app.kubernetes.io/managed-by: keda-operator}, "
          "ownerReferences: [{kind: ScaledObject, name: web}]");
  const std::string kafka = scaledObject("{type: kafka}");
  for (const std::string& input : {kafka, owned, owned + kafka}) {
    const Result result = convert(input);
    EXPECT_EQ(yaml(result.out), yaml("{apiVersion: rollscale.dev/v1alpha1, kind: Autoscaler, metadata: "
                                     "{name: web, namespace: shop, labels: {team: a}}, spec: {"
                                     "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "
                                     "metricsFrom: {kind: ScaledObject, name: web}}}"));
    EXPECT_THAT(result.out, Not(HasSubstr("---")));
    EXPECT_THAT(result.err, HasSubstr("kubectl patch scaledobject web -n shop --type merge"));
  }
  const std::string workload =
      convert(kafka).out + "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}\n";
  EXPECT_EQ(runRollscale({"lint", "-f", folder.write("all.yaml", workload + kafka)}).status, 0);
  EXPECT_THAT(runRollscale({"lint", "-f", folder.write("all.yaml", workload)}).out,
              HasSubstr("ScaledObject web, which is not among the files"));
  EXPECT_THAT(convert(hpa("name: a"), {"--metrics-from"}).out,
              HasSubstr("kind: HorizontalPodAutoscaler\n    name: a"));
}

TEST_F(ConvertingKeda, APolicyThatMutingWouldOverwriteMovesToTheAutoscaler) {
  const std::string input = scaledObject(
      "{type: kafka}",
      "advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {selectPolicy: Disabled}}}}, ");
  EXPECT_EQ(at(yaml(convert(input).out), "/spec/behavior/scaleDown/selectPolicy"), "Disabled");
  EXPECT_THAT(convert(convert(input).out, {"--to=hpa"}).err,
              HasSubstr(R"("scaleUp":{"selectPolicy":"Max"},"scaleDown":{"selectPolicy":"Disabled"})"));
}

TEST_F(ConvertingKeda, EachServerAndTenantGetsANameOfItsOwn) {
  std::set<std::string> names;
  for (const char* settings : {"serverAddress: 'http://prom.a'", "serverAddress: 'http://prom.b'",
                               "serverAddress: 'http://prom.a', customHeaders: 'X-Scope-OrgID=b'"}) {
    const Result result =
        convert(scaledObject(fmt::format("{{type: prometheus, metadata: {{{}, query: a, threshold: '1'}}}}",
                                         settings)),
                {"--replace-keda"});
    names.insert(at(yaml(result.out), "/spec/metrics/0/prometheus/server"));
  }
  EXPECT_EQ(names.size(), 3);
}

TEST_F(ConvertingKeda, AnHpaThatScalesToZeroCannotLend) {
  const Result result = convert(
      "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {minReplicas: "
      "0, maxReplicas: 3, "
      "scaleTargetRef: {kind: A, name: a}, metrics: [{type: External, external: {metric: {name: a}, target: "
      "{type: Value, value: 1}}}]}}",
      {"--metrics-from"});
  EXPECT_THAT(result.err, HasSubstr("nothing would wake the workload"));
}

TEST_F(ConvertingKeda, CarriesCronTriggersAndSaysWhereKedaGivesOtherHours) {
  const auto converted = [&](const std::string& start, const std::string& end) {
    return convert(scaledObject(fmt::format("{{type: cron, metadata: {{timezone: Europe/Berlin, start: '{}', "
                                            "end: '{}', desiredReplicas: '7'}}}}",
                                            start, end)),
                   {"--replace-keda"});
  };
  const Result plain = converted("0 8 * * 1-5", "0 18 * * 1-5");
  EXPECT_EQ(yaml(plain.out).at("spec").at("schedules"),
            yaml("[{name: cron-1, start: '0 8 * * 1-5', end: '0 18 * * 1-5', timeZone: Europe/Berlin, "
                 "minReplicas: 7}]"));
  EXPECT_THAT(plain.err, AllOf(Not(HasSubstr("other hours")), Not(HasSubstr("daylight"))));
  EXPECT_THAT(
      converted("0 8 * * 1-5", "0 18 * * *").err,
      ::testing::ContainsRegex(
          "from (Fri|Sat) [0-9-]+ 18:00 until Sun [0-9-]+ 18:00, KEDA is on and the schedule is off"));
  EXPECT_THAT(converted("30 2 * * *", "0 6 * * *").err,
              HasSubstr("02:30, which daylight saving skips or repeats"));
  EXPECT_THAT(converted("0 25 * * *", "0 6 * * *").err, HasSubstr("expected an hour from 0 to 23"));

  const Result back = convert(plain.out, {"--to=hpa"});
  EXPECT_EQ(at(yaml(back.out), "/spec/minReplicas"), "1");
  EXPECT_THAT(back.err, AllOf(HasSubstr("loses schedule cron-1"), HasSubstr("loses minReplicas 0"),
                              HasSubstr("loses idleAfter")));
}

TEST_F(ConvertingKeda, ReplacesTheTriggersThatNeedNoKeda) {
  const Result result =
      convert(scaledObject(R"yaml({type: cpu, metricType: Utilization, metadata: {value: "60"}},
      {type: memory, metadata: {type: AverageValue, value: 1Gi, containerName: app}},
      {type: prometheus, metadata: {serverAddress: "http://u:hunter2@prom.monitoring:9090", query: "sum(a)", threshold: 2.5}})yaml"),
              {"--replace-keda"});
  const std::string server = at(yaml(result.out), "/spec/metrics/2/prometheus/server");
  EXPECT_THAT(result.err, HasSubstr("{name: " + server));
  EXPECT_EQ(
      yaml(boost::replace_first_copy(result.out, server, "prom")).at("spec"),
      yaml(
          R"yaml({scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 0, idleAfter: 300s, maxReplicas: 100, metrics: [
      {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}},
      {type: ContainerResource, containerResource: {name: memory, container: app, target: {type: AverageValue, averageValue: 1Gi}}},
      {type: Prometheus, prometheus: {server: prom, query: "(sum(a)) or on() vector(0)", per: Workload, target: {type: AverageValue, averageValue: "2.5"}}}]})yaml"));
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("url: \"http://prom.monitoring:9090\""), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(convert(result.out, {"--to=hpa"}).err, HasSubstr("an HPA cannot query Prometheus"));
  const Result refused = convert(scaledObject("{type: kafka}"), {"--replace-keda"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("its kafka trigger needs KEDA"));
}

}  // namespace
}  // namespace rollscale::testing
