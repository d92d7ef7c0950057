#include <random>
#include <regex>
#include <set>

#include <boost/json/serialize.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/names.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

std::string externalYaml(const std::string& name,
                         const std::string& target = "type: AverageValue, averageValue: 10") {
  return fmt::format("metrics: [{{type: External, external: {{metric: {{name: {}}}, target: {{{}}}}}}}]",
                     name, target);
}

class Autoscaling : public ClusterTest {
 protected:
  k8s::Key key(const std::string& name = "web") { return {.ns = ns, .name = name}; }
  std::string deploymentPath(const std::string& name) {
    return "/apis/apps/v1/namespaces/" + ns + "/deployments/" + name;
  }
  std::string deploymentSize(const std::string& name) {
    return at(admin().get(deploymentPath(name)), "/spec/replicas");
  }

  static std::unique_ptr<Process> startHpaController(const std::string& period) {
    return plane().startControllers(
        "horizontal-pod-autoscaler-controller",
        {"--horizontal-pod-autoscaler-sync-period=" + period, "--kube-api-qps=200"});
  }

  // A total CPU load, shared by the pods that have this label.
  void shareLoad(std::int64_t milli, const std::string& label, const std::string& value) {
    metrics().setUsage(ns, [=](const MetricsApis::Pod&, const std::vector<MetricsApis::Pod>& all) {
      const auto serving = std::ranges::count_if(
          all, [&](const auto& pod) { return *k8s::findLabel(pod.labels, label) == value; });
      return MetricsApis::Usage{.cpuMilli = milli / std::max<Count>(serving, 1)};
    });
  }
};
class BesideTheHpa : public Autoscaling {};
class Traces : public Autoscaling {};

TEST_F(Autoscaling, AWindowAndARatePolicyOutlastRestarts) {
  admin().create(deploymentObject(key(), 4));
  shareLoad(40, "app", "web");
  admin().create(autoscalerObject("Autoscaler", key(), "Deployment",
                                  "maxReplicas: 9, behavior: {scaleDown: {stabilizationWindowSeconds: 10, "
                                  "policies: [{type: Pods, value: 1, periodSeconds: 900}]}}"));
  awaitSamples();
  // No process lives as long as the window.
  for (int life = 0; life < 7; ++life) {
    startOperator("sidecar", {"--leader-elect=false"});
    std::this_thread::sleep_for(std::chrono::seconds(6));
    stopOperators();
  }
  EXPECT_EQ(deploymentSize("web"), "3");
  EXPECT_EQ(at(admin().get(names::checkpoints().object(key())), "/metadata/ownerReferences/0/uid"),
            at(admin().get(autoscalerPath()), "/metadata/uid"));
  EXPECT_THAT(cli({"explain", "web"}).out, HasSubstr("policy of 1 pods per 900s allows 3"));
}

TEST_F(Autoscaling, TheApiServerAgreesWhichSelectorsAreInvalid) {
  for (const std::string& text :
       std::vector<std::string>{"app=feature/login", "app=-x", "app=x.", "app=" + std::string(64, 'x'),
                                "app=" + std::string(63, 'x'), "app=", "a.io/b in (c_d,e.f)", "a/b/c",
                                "a.io/", "_a=b", "Team_A/app", "a..b/c", "a-1.b/c"}) {
    const k8s::Response reply =
        admin().send({.path = k8s::withQuery(names::pods().collection(ns), {{"labelSelector", text}})});
    EXPECT_EQ(reply.status, k8s::Selector::parse(text).problem().empty() ? 200 : 400) << text;
  }
}

TEST_F(Autoscaling, AMetricRisesThenTheScaleThenActiveThenPreview) {
  stageRelease(2, kBlueGreen);
  const std::string active = field("/status/stableRS");
  shareLoad(100, std::string(names::kHashLabel), active);
  admin().create(
      autoscalerObject("Autoscaler", key(), "Rollout", "maxReplicas: 10, " + utilizationYaml("cpu", 50)));
  EXPECT_THAT(cli({"explain", "web"}).err, HasSubstr("no operator has acted on Autoscaler"));
  const Process& process = startOperator("sidecar");
  ASSERT_TRUE(eventually([&] { return conditionReason("ScalingActive") == "ValidMetricFound"; }));
  EXPECT_EQ(cli({"explain", "web"}).err, "");
  const k8s::Version before = recorder().latest();
  shareLoad(170, std::string(names::kHashLabel), active);
  ASSERT_TRUE(reaches({4, 4}));
  recorder().awaitQuiet();
  EXPECT_THAT(describeResizes(recorder().resizesSince(before, ns)),
              ::testing::ElementsAre("web 2 4", "web-" + active + " 2 4",
                                     "web-" + field("/status/currentPodHash") + " 2 4"));
  EXPECT_THAT(eventMessages("SuccessfulRescale"),
              ::testing::ElementsAre("scaled Rollout web from 2 to 4: cpu is 85% on web-" + active +
                                     " against a target of 50%, which asks for 4"));
  EXPECT_THAT(plane().kubectl({"-n", ns, "get", "autoscalers"}),
              ::testing::ContainsRegex("web +Rollout/web +cpu: [0-9]+%/50% +1 +10 "));
  EXPECT_THAT(cli({"explain", "web"}).out, HasSubstr("The target of 50% means 50m a pod"));

  const std::string page = plane().folder().write("metrics.txt", fetch(addressOf(process), "/metrics").body);
  EXPECT_EQ(runProgram({"sh", "-c", R"(promtool check metrics <"$0")", page}).err, "");

  // Argo writes 1 into a Rollout that has no count, so the restore must not wait for metrics.
  Client(plane().config(), "argocd-controller").patch(rolloutPath(), "spec: {replicas: null}");
  EXPECT_TRUE(eventually([&] { return field("/spec/replicas") == "4"; }));
  EXPECT_TRUE(eventually([&] { return eventMessages("RestoredReplicas").size() == 1; }));
}

TEST_F(Autoscaling, EachSourceScalesWhileOthersAreSlowOrBroken) {
  const std::string now = k8s::formatTime(admin().loop.now());
  const auto answer = [](const std::string& item) {
    return k8s::Response{.status = 200, .body = R"({"items":[)" + item + "]}"};
  };
  metrics().intercept([=](const sim::Route& route) -> std::optional<k8s::Response> {
    const std::string& name = route.parts.back();
    if (name == "slow") sleepFor(std::chrono::seconds(12));
    if (name == "slow" || name == "empty") return answer("");
    if (name == "stale") return answer(sim::metricValueJson({}, name, 1, "2020-01-01T00:00:00Z"));
    if (name == "garbled") return answer(R"({"value":"many"})");
    if (name == "absurd") return answer(R"({"value":"9e30","timestamp":")" + now + R"("})");
    if (name == "queue" && route.parts[0] == "services")
      return answer(sim::metricValueJson({}, name, 50000, now));
    return std::nullopt;
  });
  metrics().setExternal("jobs", 60);
  const std::string eager = "maxReplicas: 6, behavior: {scaleDown: {stabilizationWindowSeconds: 0}}, ";
  for (const std::string name : {"slow", "empty", "stale", "garbled", "absurd", "jobs"}) {
    admin().create(deploymentObject(key(name), 3));
    admin().create(autoscalerObject("Autoscaler", key(name), "Deployment", eager + externalYaml(name)));
  }
  boost::json::value set = deploymentObject(key("object"), 3);
  set.at("kind") = "StatefulSet";
  admin().create(set);
  admin().create(autoscalerObject(
      "Autoscaler", key("object"), "StatefulSet",
      eager + "metrics: [{type: Object, object: {metric: {name: queue}, describedObject: {apiVersion: v1, "
              "kind: Service, name: q}, target: {type: AverageValue, averageValue: 10}}}]"));
  const auto statefulSets = plane().startControllers("statefulset-controller");
  startOperator("sidecar");

  ASSERT_TRUE(eventually([&] { return deploymentSize("jobs") == "6"; }));
  EXPECT_EQ(conditionReason("ScalingActive", "slow"), "") << "the slow source is still being waited for";
  EXPECT_TRUE(eventually([&] { return deploymentSize("absurd") == "6"; }));
  EXPECT_TRUE(eventually([&] {
    return at(admin().get("/apis/apps/v1/namespaces/" + ns + "/statefulsets/object"), "/spec/replicas") ==
           "5";
  }));
  for (const std::string name : {"slow", "empty", "stale", "garbled"}) {
    EXPECT_TRUE(eventually([&] {
      return conditionReason("ScalingActive", name) == "FailedGetExternalMetric";
    })) << name;
    EXPECT_EQ(deploymentSize(name), "3") << name;
  }
  metrics().intercept(nullptr);
}

TEST_F(Autoscaling, PodSamplesThatAreStaleEmptyOrAbsurdLoseNoCapacity) {
  if (metrics().isReal()) GTEST_SKIP() << "the real metrics-server cannot be made to give these";
  // The samples of sound pods would say to scale down.
  const std::map<std::string, std::pair<std::string, std::string>> flaws{
      {"stale", {R"("timestamp":"20..)", R"("timestamp":"2020)"}},
      {"empty", {R"("containers":.*)", R"("containers":[]})"}},
      {"negative", {R"("cpu":"1m")", R"("cpu":"-1m")"}},
      {"absurd", {R"("cpu":"1m")", R"("cpu":"9e30")"}},
      {"sound", {"^", ""}}};
  startOperator("standalone");
  for (const auto& [name, flaw] : flaws) createRollout(3, kCanary, name);
  for (const auto& [name, flaw] : flaws) ASSERT_TRUE(reachesPhase("Healthy", name));
  std::map<k8s::Key, sim::MetricsServer::Item> samples;
  const boost::json::value pods = admin().get(names::pods().collection(ns));
  for (const k8s::Field& pod : k8s::Field(pods)["items"].items()) {
    const k8s::Key name = k8s::decodeMeta(pod).key();
    const k8s::Labels labels = k8s::decodeLabels(pod["metadata"]["labels"]);
    const auto& [pattern, replacement] = flaws.at(pod["metadata"]["labels"]["app"].text());
    const std::string sound =
        sim::podMetricsJson(name, labels, "app", 1, 0, k8s::formatTime(admin().loop.now()), Duration(1));
    samples[name] = {.podLabels = labels,
                     .json = std::regex_replace(sound, std::regex(pattern), replacement)};
  }
  metrics().intercept([served = sim::MetricsServer{.pods = samples}](const sim::Route& route) {
    return served.answer(route);
  });
  for (const auto& [name, flaw] : flaws) {
    admin().create(
        autoscalerObject("Autoscaler", key(name), "Rollout",
                         "maxReplicas: 6, behavior: {scaleDown: {stabilizationWindowSeconds: 0}}"));
  }
  EXPECT_TRUE(reaches({1}, "sound"));
  EXPECT_TRUE(reaches({6}, "absurd"));
  for (const std::string name : {"stale", "empty", "negative"}) {
    EXPECT_EQ(conditionReason("ScalingActive", name), "FailedGetResourceMetric") << name;
    EXPECT_EQ(sizes(name), Sizes{3}) << name;
  }
  metrics().intercept(nullptr);
}

TEST_F(Autoscaling, TheCrdAcceptsAndRejectsWhatTheHpaApiDoes) {
  const auto resource = [](const std::string& target) {
    return "maxReplicas: 5, metrics: [{type: Resource, resource: {name: cpu, target: {" + target + "}}}]";
  };
  const auto rules = [](const std::string& fields) {
    return "maxReplicas: 5, behavior: {scaleUp: {" + fields + "}}";
  };
  int accepted = 0;
  for (const std::string& spec : std::vector<std::string>{
           "maxReplicas: 5",
           "maxReplicas: 0",
           "minReplicas: 2",
           "minReplicas: 0, maxReplicas: 5",
           "minReplicas: 6, maxReplicas: 5",
           "maxReplicas: 5, behavior: {}",
           resource("type: Utilization, averageUtilization: 600"),
           resource("type: Utilization, averageUtilization: 0"),
           resource("type: Utilization"),
           resource("type: AverageValue, averageValue: 0.5"),
           resource("type: AverageValue, averageValue: 500m"),
           resource("type: AverageValue, averageValue: '0'"),
           resource("type: AverageValue, averageValue: -1"),
           resource("type: AverageValue, averageValue: 5MB"),
           resource("type: Utilization, averageValue: 1"),
           resource("type: Mean, averageValue: 1"),
           resource("type: Utilization, averageUtilization: 5, averageValue: 1"),
           "maxReplicas: 5, metrics: [{type: Pods}]",
           "maxReplicas: 5, " + externalYaml("a", "type: Value, value: 1, averageValue: 1"),
           "maxReplicas: 5, " + externalYaml("a/b"),
           "maxReplicas: 5, " + externalYaml("a|b"),
           "maxReplicas: 5, metrics: [{type: Pods, pods: {metric: {name: a}, target: {type: Value, value: "
           "1}}}]",
           rules("tolerance: 0.05"),
           rules("tolerance: 0"),
           rules("tolerance: -0.1"),
           rules("stabilizationWindowSeconds: 3601"),
           rules("selectPolicy: Least"),
           rules("policies: []"),
           rules("policies: [{type: Pods, value: 0, periodSeconds: 5}]"),
           rules("policies: [{type: Pods, value: 1, periodSeconds: 1801}]"),
           rules("policies: [{type: Percent, value: 900, periodSeconds: 1800}]")}) {
    if (spec.find("tolerance") != std::string::npos && !hpaHasTolerance()) continue;
    const auto isAccepted = [&](const std::string& kind) {
      k8s::Request request = creation(autoscalerObject(kind, key(), "Deployment", spec));
      request.path += "?dryRun=All";
      return admin().send(request).ok();
    };
    const bool valid = isAccepted("HorizontalPodAutoscaler");
    accepted += valid ? 1 : 0;
    EXPECT_EQ(isAccepted("Autoscaler"), valid) << spec;
    const std::string file = plane().folder().write(
        "hpa.json",
        boost::json::serialize(autoscalerObject("HorizontalPodAutoscaler", key(), "Deployment", spec)));
    EXPECT_EQ(runRollscale({"convert", "-f", file}).status, valid ? 0 : 2) << spec;
  }
  EXPECT_EQ(accepted, hpaHasTolerance() ? 10 : 8);
}

TEST_F(Autoscaling, AnHpaReadBackAsV1ConvertsToTheSameAutoscaler) {
  admin().create(autoscalerObject(
      "HorizontalPodAutoscaler", key(), "Deployment",
      R"(maxReplicas: 9, behavior: {scaleDown: {tolerance: 0.05, stabilizationWindowSeconds: 60}}, metrics: [
      {type: Pods, pods: {metric: {name: rps, selector: {matchLabels: {verb: GET}}}, target: {type: AverageValue, averageValue: 1k}}},
      {type: Object, object: {metric: {name: hits}, describedObject: {apiVersion: v1, kind: Service, name: a}, target: {type: AverageValue, averageValue: 3}}},
      {type: External, external: {metric: {name: jobs, selector: {matchLabels: {queue: a}}}, target: {type: Value, value: 7}}},
      {type: ContainerResource, containerResource: {name: memory, container: app, target: {type: AverageValue, averageValue: 1Gi}}},
      {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}])"));
  std::vector<boost::json::value> converted;
  for (const std::string version : {"v1", "v2"}) {
    const std::string file = plane().folder().write(
        "hpa.yaml", plane().kubectl({"-n", ns, "get", "hpa." + version + ".autoscaling", "-o", "yaml"}));
    const Result result = runRollscale({"convert", "-f", file});
    ASSERT_EQ(result.status, 0) << result.err;
    plane().kubectl(
        {"apply", "--dry-run=server", "-f", plane().folder().write("autoscaler.yaml", result.out)});
    converted.push_back(yaml(result.out));
  }
  EXPECT_EQ(converted[0], converted[1]);
}

TEST_F(Autoscaling, RunsWithoutTheRolloutCrdAndNoticesItArrive) {
  stopCluster();
  startCluster({sourcePath("manifests/crds")}, true);
  admin().create(yaml("{apiVersion: v1, kind: Namespace, metadata: {name: " + ns + "}}"));
  startOperator("standalone");
  admin().create(deploymentObject(key("api"), 1));
  admin().create(autoscalerObject("Autoscaler", key("api"), "Deployment", "minReplicas: 2, maxReplicas: 3"));
  EXPECT_TRUE(eventually([&] { return deploymentSize("api") == "2"; }));
  plane().kubectl({"create", "-f", sourcePath("manifests/rollout-crd")});
  plane().kubectl({"wait", "--for=condition=Established", "crd", "--all"});
  createRollout(2, kCanary);
  EXPECT_TRUE(reachesPhase("Healthy"));
}

TEST_F(BesideTheHpa, AStockHpaDrivesARolloutAndHandsOverWithoutADip) {
  stageRelease(2, kBlueGreen);
  shareLoad(290, std::string(names::kHashLabel), field("/status/stableRS"));
  const auto controller = startHpaController("2s");
  startOperator("standalone");
  const boost::json::value hpa = autoscalerObject("HorizontalPodAutoscaler", key(), "Rollout",
                                                  "maxReplicas: 10, " + utilizationYaml("cpu", 50));
  const k8s::Version before = recorder().latest();
  admin().create(hpa);
  ASSERT_TRUE(reaches({6, 6}));
  // The stand-in's new pods claim to be old, so a scrape from before them would seem to show more load.
  ASSERT_TRUE(eventually(
      [&] { return plane().kubectl({"-n", ns, "get", "hpa"}).find("48%/50%") != std::string::npos; }));

  const Folder& folder = plane().folder();
  const std::string converted = folder.write(
      "autoscaler.yaml",
      runRollscale({"convert", "-f", folder.write("hpa.json", boost::json::serialize(hpa))}).out);
  plane().kubectl({"apply", "-f", converted});
  ASSERT_TRUE(eventually([&] { return conditionReason("Observing") == "OtherAutoscaler"; }));
  EXPECT_TRUE(
      eventually([&] { return at(admin().get(autoscalerPath()), "/status/otherDesiredReplicas") == "6"; }));
  // The load falls as the HPA goes, so only the history that was kept while observing holds the count.
  shareLoad(60, std::string(names::kHashLabel), field("/status/stableRS"));
  admin().remove(names::hpas().object(key()));
  ASSERT_TRUE(eventually([&] {
    return conditionReason("Observing").empty() && conditionReason("AbleToScale") == "ScaleDownStabilized";
  }));

  shareLoad(390, std::string(names::kHashLabel), field("/status/stableRS"));
  ASSERT_TRUE(reaches({8, 8}));
  plane().kubectl(
      {"apply", "-f", folder.write("hpa.yaml", runRollscale({"convert", "--to=hpa", "-f", converted}).out)});
  admin().remove(autoscalerPath());
  stopOperators();
  ASSERT_TRUE(eventually(
      [&] { return at(admin().get(names::hpas().object(key())), "/status/desiredReplicas") == "8"; }));
  for (const Recorder::Entry& entry : recorder().resizesSince(before, ns))
    EXPECT_GT(entry.size, entry.sizeBefore) << entry.key.name;
}

TEST_F(BesideTheHpa, AnIdleCanaryStaysPutAndAnOverloadedOneGrows) {
  std::map<std::string, std::string> canaries;
  for (const auto& [name, weight] :
       {std::pair("idle-stock", 65), {"idle-ours", 65}, {"hot-stock", 80}, {"hot-ours", 80}}) {
    stageRelease(12, fmt::format("canary: {{steps: [{{setWeight: {}}}, {{pause: {{}}}}]}}", weight), name);
    routeTraffic(weight, name);
    canaries[name] = field("/status/currentPodHash", name);
  }
  startOperator("standalone");
  for (const auto& [name, hash] : canaries)
    ASSERT_TRUE(reaches({12, name.starts_with("idle") ? 8 : 10}, name));
  metrics().setUsage(ns, [canaries](const MetricsApis::Pod& pod, const std::vector<MetricsApis::Pod>& all) {
    const bool canary =
        *k8s::findLabel(pod.labels, names::kHashLabel) == canaries.at(*k8s::findLabel(pod.labels, "app"));
    return MetricsApis::Usage{
        .cpuMilli = (canary ? 1090 : 384) / std::ranges::count(all, pod.labels, &MetricsApis::Pod::labels),
        .memoryBytes = 42 << 20};
  });
  recorder().awaitQuiet(std::chrono::seconds(2));
  const k8s::Version before = recorder().latest();
  const auto controller = startHpaController("4s");
  for (const auto& [name, hash] : canaries) {
    admin().create(autoscalerObject(
        name.ends_with("ours") ? "Autoscaler" : "HorizontalPodAutoscaler", key(name), "Rollout",
        "minReplicas: 12, maxReplicas: 21, " +
            (name.starts_with("idle") ? utilizationYaml("memory", 60) : utilizationYaml("cpu", 70))));
  }
  ASSERT_TRUE(eventually([&] { return field("/spec/replicas", "idle-stock") == "21"; }));
  ASSERT_TRUE(eventually([&] {
    return conditionReason("AbleToScale", "hot-ours") == "ReadyForNewScale" &&
           field("/spec/replicas", "hot-ours") != "12";
  }));
  std::map<std::string, Sizes> counts;
  for (const Recorder::Entry& entry : recorder().resizesSince(before, ns)) {
    if (entry.isRollout) counts[entry.key.name].push_back(entry.size);
  }
  // All the traffic would cost the hot canary 1090m / 0.8, which is 19.5 pods. Doubt about noise may add one.
  EXPECT_THAT(counts, ::testing::ElementsAre(
                          ::testing::Pair("hot-ours", ::testing::AnyOf(Sizes{20}, Sizes{21}, Sizes{20, 21})),
                          ::testing::Pair("idle-stock", Sizes{14, 17, 21})));
  EXPECT_EQ(conditionReason("ScalingActive", "idle-ours"), "ValidMetricFound");
  EXPECT_THAT(
      cli({"explain", "idle-ours"}).out,
      ::testing::AllOf(HasSubstr("65/100 of the traffic"), HasSubstr("The stock HPA would choose 14.")));
  // Asked for one name, it reads less, and must say the same of it.
  const auto explained = [&](const Arguments& arguments) {
    const boost::json::value all = yaml(cli(arguments).out);
    boost::json::array about;
    for (const char* section : {"rollouts", "autoscalers"}) {
      for (const boost::json::value& each : all.at(section).as_array()) {
        if (at(each, "/name") == "idle-ours") about.push_back(each);
      }
    }
    EXPECT_EQ(about.size(), 2);
    return about;
  };
  EXPECT_EQ(explained({"explain", "-ojson", "idle-ours"}), explained({"explain", "-ojson"}));
}

// The two controllers' passes are out of phase, so each is served the next value of its trace whenever it
// asks. Windows and periods avoid whole numbers of passes, where milliseconds would decide.
TEST_F(Traces, GiveTheSameCountsAsTheRealHpa) {
  constexpr int kTraces = 24;
  constexpr std::size_t kCalmPasses = 2;
  static constexpr std::size_t kPasses = 11;
  std::minstd_rand random(7);
  const auto pick = [&](std::initializer_list<std::string> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const auto rules = [&] {
    return fmt::format(
        "{{stabilizationWindowSeconds: {}, selectPolicy: {}, policies: [{{type: Pods, value: {}, "
        "periodSeconds: {}}}, {{type: Percent, value: {}, periodSeconds: {}}}]}}",
        pick({"0", "0", "22"}), pick({"Max", "Min"}), pick({"1", "2", "3"}), pick({"10", "22", "52"}),
        pick({"20", "50", "100"}), pick({"10", "37"}));
  };
  struct Played {
    std::mutex mutex;
    std::map<std::string, std::vector<std::int64_t>> loads;
    std::map<std::string, std::vector<std::string>> counts;  // as each pass found them
  };
  const auto played = std::make_shared<Played>();
  std::map<std::string, std::string> specs;
  for (int trace = 0; trace < kTraces; ++trace) {
    std::vector<std::int64_t> loads(kCalmPasses, 40);
    while (loads.size() < kPasses)
      loads.resize(loads.size() + 1 + (random() % 3), static_cast<std::int64_t>(5 + (random() % 110)));
    // Before tolerance could be set, a ratio of exactly 1.1 was outside it by a rounding error.
    for (std::int64_t& load : loads) load += !hpaHasTolerance() && load % 11 == 0 ? 1 : 0;
    const std::string behavior =
        trace % 6 == 0 ? "" : fmt::format("behavior: {{scaleUp: {}, scaleDown: {}}}, ", rules(), rules());
    for (const char* side : {"stock", "ours"}) {
      const std::string name = fmt::format("t{}-{}", trace, side);
      played->loads[name] = loads;
      specs[name] = "minReplicas: 2, maxReplicas: 10, " + behavior + externalYaml(name);
      admin().create(deploymentObject(key(name), 4));
    }
  }
  metrics().intercept([played, config = plane().config(),
                       prefix = deploymentPath("")](const sim::Route& route) {
    const std::string& name = route.parts.back();
    const std::string count = at(Client(config).get(prefix + name), "/spec/replicas");
    const std::scoped_lock lock(played->mutex);
    played->counts[name].push_back(count);
    const std::int64_t load = played->loads.at(name)[std::min(played->counts[name].size(), kPasses) - 1];
    return k8s::Response{
        .status = 200,
        .body =
            R"({"kind":"ExternalMetricValueList","apiVersion":"external.metrics.k8s.io/v1beta1","items":[)" +
            sim::metricValueJson({}, name, load * 1000, "2030-01-01T00:00:00Z") + "]}"};
  });
  recorder().awaitQuiet(std::chrono::seconds(2));
  const auto controller = startHpaController("15s");
  for (const auto& [name, spec] : specs) {
    const bool ours = name.ends_with("ours");
    admin().create(autoscalerObject(ours ? "Autoscaler" : "HorizontalPodAutoscaler", key(name), "Deployment",
                                    spec + (ours ? ", calculation: Kubernetes" : "")));
  }
  startOperator("sidecar");
  ASSERT_TRUE(eventually(
      [&] {
        const std::scoped_lock lock(played->mutex);
        return std::ranges::all_of(
            specs, [&](const auto& entry) { return played->counts[entry.first].size() > kPasses; });
      },
      std::chrono::minutes(5)));
  const std::scoped_lock lock(played->mutex);
  std::set<std::vector<std::string>> distinct;
  for (auto& [name, counts] : played->counts) counts.resize(kPasses + 1);
  for (int trace = 0; trace < kTraces; ++trace) {
    const std::string name = fmt::format("t{}-ours", trace);
    EXPECT_EQ(played->counts[name], played->counts[fmt::format("t{}-stock", trace)])
        << fmt::format("{} under {}", specs[name], played->loads[name]);
    distinct.insert(played->counts[name]);
  }
  EXPECT_GT(distinct.size(), kTraces / 2);
}

}  // namespace
}  // namespace rollscale::testing
