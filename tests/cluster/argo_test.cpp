#include <random>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "k8sclient/manifests/files.h"
#include "k8sclient/manifests/manifest.h"
#include "reconciler/names.h"
#include "reconciler/rollout/commands.h"
#include "tests/cluster/cluster_test.h"

namespace rollscale::testing {
namespace {

// Beside the real Argo Rollouts controller, which ARGO_ROLLOUTS_CONTROLLER and ARGO_ROLLOUTS_CRDS name.
class Argo : public ClusterTest {
 protected:
  [[nodiscard]] bool usesSharedCluster() const override { return false; }

  void SetUp() override {
    if (k8s::environment("ARGO_ROLLOUTS_CONTROLLER").empty())
      GTEST_SKIP() << "*** NOT TESTED beside Argo Rollouts: ARGO_ROLLOUTS_CONTROLLER is not set. ***";
    ASSERT_TRUE(isolated) << "Argo listens on all interfaces, so it runs only in a network namespace";
    ClusterTest::SetUp();
    stopCluster();
    startCluster(crdsBesideArgo(), hasPods());
    for (const std::string& name : {ns, std::string("alone")})
      admin().create(yaml("{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}"));
    startArgo();
  }

  void TearDown() override {
    argo.reset();
    ClusterTest::TearDown();
    stopCluster();
  }

  [[nodiscard]] virtual bool hasPods() const { return true; }

  void startArgo() {
    argo = std::make_unique<Process>(Arguments{k8s::environment("ARGO_ROLLOUTS_CONTROLLER"),
                                               "--kubeconfig=" + plane().kubeconfig(), "--leader-elect=false",
                                               "--loglevel=warn", "--qps=1000", "--burst=1000"});
  }

  std::string podNames() { return plane().kubectl({"-n", ns, "get", "pods", "-o", "name"}); }

  std::unique_ptr<Process> argo;
};

// Each sequence is played on two Rollouts: one that only Argo sees, and one that also has the sidecar.
class ArgoSequences : public Argo {
 protected:
  struct Sequence {
    std::string name;
    std::string strategy;
    Count replicas = 0;
    int revisions = 1;
    bool paused = false;
    bool onlyScaled = false;
    std::string story;
  };

  [[nodiscard]] bool hasPods() const override { return false; }

  static void create(const std::string& where, const Sequence& sequence,
                     std::vector<k8s::Request>& requests) {
    requests.push_back(creation(yaml(fmt::format(
        R"({{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {{namespace: {0}, name: {1}}}, spec: {{rules: [{{http: {{paths: [
        {{path: /, pathType: Prefix, backend: {{service: {{name: {1}-main, port: {{number: 80}}}}}}}}]}}}}]}}}})",
        where, sequence.name))));
    for (const auto& object :
         rolloutObjects({.ns = where, .name = sequence.name}, sequence.replicas, sequence.strategy))
      requests.push_back(creation(object));
  }

  void createAll(int count) {
    const std::string steps = "steps: [{setWeight: 25}, {pause: {}}, {setWeight: 70}, {pause: {}}]";
    const std::string routed =
        "stableService: NAME-main, canaryService: NAME-next, trafficRouting: {nginx: {stableIngress: NAME}}";
    const std::string delays = "scaleDownDelaySeconds: 1, abortScaleDownDelaySeconds: 1";
    const std::vector<std::string> strategies{
        kBlueGreen,
        "blueGreen: {activeService: NAME-main, previewReplicaCount: 2, autoPromotionEnabled: false, " +
            delays + "}",
        "canary: {" + steps + "}",
        "canary: {maxSurge: 1, maxUnavailable: 0, " + steps + "}",
        fmt::format("canary: {{{}, {}, {}}}", routed, delays, steps),
        fmt::format("canary: {{{}, dynamicStableScale: true, {}}}", routed, steps),
        fmt::format("canary: {{{}, {}, steps: [{{setCanaryScale: {{replicas: 2}}}}, {{setWeight: 10}}, "
                    "{{pause: {{}}}}]}}",
                    routed, delays)};
    std::vector<k8s::Request> requests;
    for (int index = 0; index < count; ++index) {
      const Sequence& sequence = sequences.emplace_back(
          Sequence{.name = fmt::format("r{}", index),
                   .strategy = strategies[static_cast<std::size_t>(index) % strategies.size()],
                   .replicas = 1 + draw(8)});
      for (const std::string& where : {ns, std::string("alone")}) create(where, sequence, requests);
    }
    sendChecked(requests);
  }

  static void sendChecked(const std::vector<k8s::Request>& requests) {
    for (const k8s::Response& response : admin().sendAll(requests))
      ASSERT_TRUE(response.ok()) << response.problem();
  }

  int draw(unsigned below) { return static_cast<int>(random_() % below); }

  void takeStep(Sequence& sequence, int choice, std::vector<k8s::Request>& requests) {
    std::string patch;
    sequence.onlyScaled = choice < 4;
    if (choice < 4 || choice == 9) patch = fmt::format("replicas: {}, ", sequence.replicas = draw(13));
    if (choice == 4 || choice == 9)
      patch += "template: " + podTemplateYaml(sequence.name, fmt::format("app:{}", ++sequence.revisions));
    // Promoting a Rollout that is paused by hand takes two patches, and Argo alone does not always keep the
    // first.
    if (choice == 5 || (sequence.paused && (choice == 6 || choice == 7)))
      patch = fmt::format("paused: {}", sequence.paused = !sequence.paused);
    const RolloutCommand command = choice == 8 ? RolloutCommand::Abort : RolloutCommand::Promote;
    sequence.story +=
        (patch.empty() ? std::string(choice == 8 ? "abort" : "promote") : patch.substr(0, 22)) + "; ";
    for (const std::string& where : {ns, std::string("alone")}) {
      const std::string path = names::rollouts().object({.ns = where, .name = sequence.name});
      if (!patch.empty()) {
        requests.push_back(patching(path, "spec: {" + patch + "}"));
        continue;
      }
      const boost::json::value rollout = admin().get(path);
      for (const k8s::Request& request : requestsFor(command, decodeRollout(k8s::Field(rollout))))
        admin().call(request);
    }
  }

  // A change of count must never take a ReplicaSet below both where it started and where it ends, unless Argo
  // alone does too.
  std::set<std::string> rolloutsThatDipped(k8s::Version since, const std::string& where) {
    std::map<std::string, std::vector<Recorder::Entry>> bySet;
    for (const Recorder::Entry& entry : recorder().resizesSince(since, where)) {
      if (!entry.isRollout) bySet[entry.key.name].push_back(entry);
      sidecarWrites += entry.manager == names::kFieldManager ? 1 : 0;
    }
    std::set<std::string> dipped;
    for (const auto& [name, writes] : bySet) {
      const Count lowest = std::ranges::min(writes, {}, &Recorder::Entry::size).size;
      if (lowest < std::min(writes.front().sizeBefore, writes.back().size))
        dipped.insert(writes.front().owner);
    }
    return dipped;
  }

  void compare(k8s::Version since) {
    const std::set<std::string> dippedBeside = rolloutsThatDipped(since, ns);
    const std::set<std::string> dippedAlone = rolloutsThatDipped(since, "alone");
    for (const Sequence& sequence : sequences) {
      SCOPED_TRACE(sequence.name + " " + sequence.strategy + ": " + sequence.story);
      const Sizes beside = sizes(sequence.name);
      const Sizes alone = sizesOf(admin(), {.ns = "alone", .name = sequence.name});
      EXPECT_FALSE(sequence.onlyScaled && dippedBeside.contains(sequence.name) &&
                   !dippedAlone.contains(sequence.name));
      const bool argoIsFrozen = sequence.paused && sequence.strategy.starts_with("canary");
      if (argoIsFrozen) {
        EXPECT_TRUE(std::ranges::equal(beside, alone, std::greater_equal()))
            << fmt::format("{} beside, {} alone", beside, alone);
      } else {
        ++compared;
        EXPECT_EQ(beside, alone);
      }
    }
  }

  std::vector<Sequence> sequences;
  int compared = 0;
  int sidecarWrites = 0;

 private:
  std::minstd_rand random_{static_cast<unsigned>(GTEST_FLAG_GET(random_seed)) + 1};
};

TEST_F(ArgoSequences, SettleAsUnderArgoAlone) {
  constexpr Duration kQuiet = std::chrono::seconds(4);
  constexpr Duration kPatience = std::chrono::minutes(5);
  const std::string asked = k8s::environment("ARGO_ROLLOUTS_SEQUENCES");
  startOperator("sidecar");
  createAll(asked.empty() ? 210 : std::stoi(asked));
  ASSERT_TRUE(reachesPhase("Healthy", sequences.back().name));
  k8s::Version settled = recorder().awaitQuiet(kQuiet, kPatience);
  for (int step = 0; step < 8; ++step) {
    std::vector<k8s::Request> requests;
    for (Sequence& sequence : sequences)
      takeStep(sequence, step == 0 && draw(3) > 0 ? 4 : draw(10), requests);
    sendChecked(requests);
    compare(std::exchange(settled, recorder().awaitQuiet(kQuiet, kPatience)));
  }
  EXPECT_GT(sidecarWrites, 0);
  std::cout << fmt::format("{} sequences, {} settled states compared, {} writes by the sidecar\n",
                           sequences.size(), compared, sidecarWrites);
}

TEST_F(Argo, ScaleUpsLandWhileArgoIsDead) {
  const std::vector<std::pair<std::string, std::string>> rollouts{{"web", kBlueGreen}, {"api", kCanary}};
  for (const auto& [name, strategy] : rollouts) {
    createRollout(5, strategy, name);
    ASSERT_TRUE(reachesPhase("Healthy", name));
    deploy("app:2", name);
    ASSERT_TRUE(reachesPhase("Paused", name));
  }
  argo.reset();
  // The sidecar starts afterwards and after a change, so it must recognise Argo's templates by itself.
  scale(10, "web");
  scale(10, "api");
  startOperator("sidecar");
  EXPECT_TRUE(reaches({10, 10}, "web"));
  EXPECT_TRUE(reaches({8, 2}, "api"));
  const k8s::Version before = recorder().awaitQuiet();
  startArgo();
  ASSERT_TRUE(reachesPhase("Paused", "api"));
  recorder().awaitQuiet();
  EXPECT_THAT(describeResizes(recorder().resizesSince(before, ns)), ::testing::IsEmpty());
}

TEST_F(Argo, ARolloutSleepsWakesAndIsReleasedWhileAsleep) {
  const std::vector<std::pair<std::string, std::string>> rollouts{{"web", kBlueGreen}, {"api", kCanary}};
  const auto allReach = [&](const Sizes& wanted) {
    for (const auto& [name, strategy] : rollouts) ASSERT_TRUE(reaches(wanted, name)) << name;
  };
  metrics().setExternal("queue", 0);
  for (const auto& [name, strategy] : rollouts) {
    createRollout(2, strategy, name);
    ASSERT_TRUE(reachesPhase("Healthy", name));
    admin().create(autoscalerObject(
        "Autoscaler", {.ns = ns, .name = name}, "Rollout",
        "minReplicas: 0, maxReplicas: 9, idleAfter: 1s, metrics: [{type: External, external: {metric: {name: "
        "queue}, target: {type: AverageValue, averageValue: 10}}}]"));
  }
  startOperator("sidecar");
  allReach({0});
  metrics().setExternal("queue", 70);
  allReach({7});
  metrics().setExternal("queue", 0);
  allReach({0});

  for (const auto& [name, strategy] : rollouts) deploy("app:2", name);
  allReach({1, 1});
  for (const auto& [name, strategy] : rollouts) {
    const std::string released = field("/status/currentPodHash", name);
    EXPECT_TRUE(eventually([&, &rollout = name] {
      if (field("/status/phase", rollout) == "Paused") cli({"promote", rollout});
      return field("/status/stableRS", rollout) == released;
    })) << field("/status", name);
  }
  allReach({0, 0});
  for (const auto& [name, strategy] : rollouts) EXPECT_TRUE(reachesPhase("Healthy", name));
  metrics().setExternal("queue", 30);
  allReach({0, 3});
}

TEST_F(Argo, HandOverInBothDirectionsRestartsNoPod) {
  startOperator("standalone");
  const auto handTo = [&](bool rollscale) {
    recorder().awaitQuiet();
    const auto state = [&] {
      return fmt::format("{} step {} pause {} abort {}", podNames(), field("/status/currentStepIndex"),
                         field("/status/pauseConditions/0/reason"), field("/status/abort"));
    };
    const std::string before = state();
    admin().patch(
        rolloutPath(),
        fmt::format("metadata: {{annotations: {{rollscale.dev/controller: {}}}, labels: {{{}: {}}}}}",
                    rollscale ? "rollscale" : "argo", names::kInstanceLabel,
                    rollscale ? "rollscale" : "null"));
    // Whoever is in charge shows it by taking note of a harmless change.
    admin().patch(rolloutPath(), fmt::format("spec: {{progressDeadlineSeconds: {}}}",
                                             600 + std::stoi(field("/metadata/generation"))));
    ASSERT_TRUE(
        eventually([&] { return field("/status/observedGeneration") == field("/metadata/generation"); }));
    const boost::json::value rollout = admin().get(rolloutPath());
    EXPECT_EQ(decodeRollout(k8s::Field(rollout)).statusIsOurs, rollscale);
    recorder().awaitQuiet(std::chrono::seconds(2));
    EXPECT_EQ(state(), before);
  };
  std::vector<boost::json::value> objects = rolloutObjects({.ns = ns, .name = "web"}, 5, kCanary);
  objects.back().at("metadata").as_object()["annotations"] = yaml("{rollscale.dev/controller: argo}");
  admin().create(objects.back());
  ASSERT_TRUE(reachesPhase("Healthy"));
  for (const bool rollscale : {true, false, true}) handTo(rollscale);

  deploy("app:2");  // rollscale makes this ReplicaSet, and Argo must recognise it
  ASSERT_TRUE(reachesPhase("Paused"));
  for (const bool rollscale : {false, true}) handTo(rollscale);
  ASSERT_EQ(cli({"abort", "web"}).status, 0);
  ASSERT_TRUE(reaches({5, 0}));
  handTo(false);

  deploy("app:3");  // and the other way round
  ASSERT_TRUE(reachesPhase("Paused"));
  handTo(true);
  ASSERT_EQ(cli({"promote", "web", "--full"}).status, 0);
  ASSERT_TRUE(reachesPhase("Healthy"));
  handTo(false);
  EXPECT_EQ(sizes(), (Sizes{0, 0, 5}));
}

// Some of the examples' other documents are not valid YAML.
std::string workloadsIn(const std::string& text) {
  std::string kept;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = std::min(text.find("\n---", start + 1), text.size());
    const std::string document = "\n" + text.substr(start, end - start);
    if (document.find("\nkind: Rollout") != std::string::npos ||
        document.find("\nkind: Deployment") != std::string::npos)
      kept += document;
  }
  return kept;
}

// ARGO_ROLLOUTS_EXAMPLES names the examples folder of an Argo Rollouts checkout.
TEST_F(Argo, EachOfItsExamplesRunsOrIsHeldForTheRightReason) {
  const std::string folder = k8s::environment("ARGO_ROLLOUTS_EXAMPLES");
  if (folder.empty()) GTEST_SKIP() << "*** NOT TESTED: ARGO_ROLLOUTS_EXAMPLES is not set. ***";
  argo.reset();
  std::map<std::string, int> tally;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::string text = entry.path().extension() == ".yaml" ? k8s::readFile(entry.path()) : "";
    if (text.find("\nkind: Rollout") == std::string::npos && !text.starts_with("kind: Rollout")) continue;
    SCOPED_TRACE(entry.path());
    if (text.find("{{ ") != std::string::npos && entry.path().parent_path().filename() == "templates") {
      ++tally["a Helm template"];
      continue;
    }
    ns = fmt::format("example-{:x}", std::hash<std::string>()(entry.path()));
    admin().create(yaml("{apiVersion: v1, kind: Namespace, metadata: {name: " + ns + "}}"));
    startOperator("standalone");
    std::vector<RolloutRecord> rollouts;
    k8s::Manifest(entry.path(), workloadsIn(text)).forEachObject([&](const k8s::Manifest::Object& object) {
      if (object.kind != "Rollout" && object.kind != "Deployment") return;
      boost::json::value placed = object.fields.json();
      placed.at("metadata").as_object()["namespace"] = ns;
      const boost::json::value created = admin().create(placed);
      if (object.kind == "Rollout") rollouts.push_back(decodeRollout(k8s::Field(created)));
    });
    for (const RolloutRecord& rollout : rollouts) {
      const std::string& name = rollout.meta.name;
      for (const std::string& service : {rollout.spec.servingService, rollout.spec.candidateService}) {
        if (!service.empty())
          admin().create(
              yaml(fmt::format("{{apiVersion: v1, kind: Service, metadata: {{namespace: {}, name: {}}}, "
                               "spec: {{clusterIP: None, selector: {{app: any}}}}}}",
                               ns, service)));
      }
      ASSERT_TRUE(reachesPhase("Healthy", name));
      const std::string first = field("/status/stableRS", name);
      admin().patch(rollout.workloadRef
                        ? "/apis/apps/v1/namespaces/" + ns + "/deployments/" + rollout.workloadRef->name
                        : rolloutPath(name),
                    "spec: {template: {metadata: {annotations: {release: second}}}}");
      if (!rollout.spec.argoOnlyFields.empty()) {
        ASSERT_TRUE(reachesPhase("Paused", name));
        EXPECT_THAT(field("/status/message", name), ::testing::HasSubstr(rollout.spec.argoOnlyFields[0]));
        EXPECT_EQ(field("/status/currentPodHash", name), first);
        std::cout << entry.path().filename().string() << ": " << field("/status/message", name) << '\n';
        ++tally["first deploy Healthy, update held"];
        continue;
      }
      EXPECT_TRUE(eventually([&] {
        if (field("/status/phase", name) == "Paused") cli({"promote", name});
        return field("/status/stableRS", name) != first && field("/status/phase", name) == "Healthy";
      })) << field("/status", name);
      ++tally["first deploy and update Healthy"];
    }
    stopOperators();
  }
  EXPECT_THAT(tally, ::testing::SizeIs(::testing::Ge(2)));
  std::cout << fmt::format("{}\n", tally);
}

}  // namespace
}  // namespace rollscale::testing
