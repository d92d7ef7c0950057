#include "reconciler/autoscaler/checkpoint.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "k8sclient/manifests/files.h"
#include "reconciler/autoscaler/memory_format.h"
#include "reconciler/names.h"
#include "tests/support/process.h"
#include "tests/unit/simulated_operator.h"

namespace rollscale::testing {
namespace {

using ::testing::HasSubstr;

class Restarts : public SimulatedOperator {
 protected:
  void killEvery25Seconds(Duration length, const std::function<void()>& meanwhile = {}) {
    for (Duration passed{}; passed < length; passed += 25s) {
      restart(meanwhile);
      clock.advance(25s);
    }
  }

  void startAtEight(const std::string& scaleDown) {
    create(deploymentObject(key, 8));
    create(autoscalerObject("Autoscaler", key, "Deployment",
                            "maxReplicas: 9, behavior: {scaleDown: {" + scaleDown + "}}"));
    start();
    clock.advance(5min);
    cpu = 15;
  }

  void startPools(Count each) {
    for (const char* name : {"web", "other"}) create(deploymentObject({.ns = "shop", .name = name}, each));
    create(autoscalerObject("Autoscaler", key, "Deployment",
                            "maxReplicas: 40, pools: [{name: a}, {name: b, targetName: other}]"));
    start();
  }
  void resizePools(Count each) {
    for (const char* name : {"web", "other"})
      cluster.patch("deployments", {.ns = "shop", .name = name}, {{"spec", {{"replicas", each}}}});
    clock.advance(1min);
  }
  void expectPoolsToStayAt(Count each) {
    for (int second = 0; second < 120; ++second) {
      clock.advance(1s);
      ASSERT_EQ(replicasOf("deployments") + replicasOf("deployments", "other"), 2 * each) << second;
    }
  }

  // Stable needs the 3 pods that it has. The canary is at 200m whatever it is given.
  void startBrokenCanary() {
    for (const auto& object :
         rolloutObjects(key, 3,
                        "canary: {stableService: NAME-main, canaryService: NAME-next, trafficRouting: {smi: "
                        "{}}, steps: [{setWeight: 50}, {pause: {}}]}"))
      create(object);
    create(autoscalerObject("Autoscaler", key, "Rollout", "maxReplicas: 40"));
    start();
    cpuOf = [this, stable = read("rollouts", "/status/stableRS")](const sim::Stored& pod) {
      const bool split = read("rollouts", "/status/canary/weights/canary/weight") == "50";
      return *k8s::findLabel(pod.labels, names::kHashLabel) != stable
                 ? 200
                 : 10 + ((split ? 100 : 200) / replicasOf("rollouts"));
    };
    cluster.deploy(key, "broken");
  }

  std::string storedMemory() { return read("autoscalercheckpoints", "/memory"); }
  void deleteCheckpoint() {
    if (const auto checkpoint = cluster.server.store.find("autoscalercheckpoints", key))
      cluster.server.store.erase(checkpoint, {});
  }
};

TEST_F(Restarts, ABrokenCanaryStaysAtTwiceTheNeed) {
  startBrokenCanary();
  killEvery25Seconds(20min);
  EXPECT_EQ(replicasOf("rollouts"), 6);
  EXPECT_THAT(cluster.server.store.find("autoscalers", key)->text(), HasSubstr("MorePodsDoNotHelp"));
}

TEST_F(Restarts, EditingTheSpecKeepsTheTrial) {
  startBrokenCanary();
  for (const std::string& edit :
       {std::string("maxReplicas: 41"), utilizationYaml("cpu", 78), std::string("minReplicas: 2"),
        std::string("metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, "
                    "averageUtilization: 90}}}, "
                    "{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: "
                    "80}}}]")}) {
    clock.advance(3min);
    cluster.patch("autoscalers", key, yaml("spec: {" + edit + "}"));
    clock.advance(3min);
    EXPECT_EQ(replicasOf("rollouts"), 6) << edit;
  }
}

TEST_F(Restarts, ARatePolicyCarriesOn) {
  startAtEight("stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 1, periodSeconds: 900}]");
  killEvery25Seconds(14min);
  EXPECT_EQ(replicasOf("deployments"), 7);
  killEvery25Seconds(2min);
  EXPECT_EQ(replicasOf("deployments"), 6);
}

TEST_F(Restarts, ARatePolicyHoldsWithoutACheckpoint) {
  startAtEight("stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 1, periodSeconds: 900}]");
  killEvery25Seconds(14min, [&] { deleteCheckpoint(); });
  EXPECT_EQ(replicasOf("deployments"), 7);
}

TEST_F(Restarts, AWindowEndsOnTime) {
  startAtEight("stabilizationWindowSeconds: 60");
  killEvery25Seconds(50s);
  EXPECT_EQ(replicasOf("deployments"), 8);
  killEvery25Seconds(50s);
  EXPECT_EQ(replicasOf("deployments"), 2);
}

TEST_F(Restarts, AWindowThatPassedUnobservedBeginsAgain) {
  startAtEight("stabilizationWindowSeconds: 60");
  clock.advance(30s);
  restart([&] { clock.advance(10min); });
  clock.advance(55s);
  EXPECT_EQ(replicasOf("deployments"), 8);
  clock.advance(25s);
  EXPECT_EQ(replicasOf("deployments"), 2);
}

TEST_F(Restarts, AWindowThatBeganAgainStillEnds) {
  startAtEight("stabilizationWindowSeconds: 60");
  clock.advance(30s);
  restart([&] { clock.advance(10min); });
  killEvery25Seconds(100s);
  EXPECT_EQ(replicasOf("deployments"), 2);
}

TEST_F(Restarts, ACountSetDuringALongOutageStands) {
  startAtEight("stabilizationWindowSeconds: 60");
  cpu = 78;
  restart([&] {
    cluster.patch("deployments", key, yaml("spec: {replicas: 3}"));
    clock.advance(1h);
  });
  clock.advance(10s);
  EXPECT_EQ(replicasOf("deployments"), 3);
}

TEST_F(Restarts, ARestoreWhoseReplyIsLostIsNotRepeated) {
  startAtEight("stabilizationWindowSeconds: 3600");
  link->faults.lostReplyRate = 1;
  for (const Count expected : {8, 2}) {
    cluster.patch("deployments", key, {{"spec", {{"replicas", 2}}}});
    clock.advance(1min);
    EXPECT_EQ(replicasOf("deployments"), expected);
  }
}

TEST_F(Restarts, ANewTargetGetsAWindowOfItsOwn) {
  create(deploymentObject({.ns = "shop", .name = "large"}, 9));
  startAtEight("stabilizationWindowSeconds: 60");
  clock.advance(5min);
  cluster.patch("autoscalers", key, yaml("spec: {scaleTargetRef: {name: large}}"));
  clock.advance(55s);
  EXPECT_EQ(replicasOf("deployments", "large"), 9);
}

TEST_F(Restarts, APoolThatIsLoweredAndPutBackAddsNothing) {
  startPools(8);
  for (const int size : {1, 8}) {
    cluster.patch("deployments", key, {{"spec", {{"replicas", size}}}});
    clock.advance(1s);
  }
  expectPoolsToStayAt(8);
}

TEST_F(Restarts, ADecisionThatReachedOnlyOnePoolIsFinished) {
  startPools(2);
  clock.advance(1min);
  link->delayOf = [](const k8s::Request& request) {
    return request.method == k8s::Method::Patch && request.path.ends_with("other/scale") ? 5s : 0s;
  };
  cpu = 155;
  clock.runUntil([&] { return replicasOf("deployments") == 4; });
  cpu = 78;
  restart([&] { link->delayOf = nullptr; });
  clock.advance(1s);
  EXPECT_EQ(replicasOf("deployments", "other"), 4);
}

TEST_F(Restarts, PoolsAreNotCutToATotalInStatus) {
  startPools(8);
  restart([&] {
    deleteCheckpoint();
    cluster.patch("autoscalers", key, yaml("status: {desiredReplicas: 4}"));
  });
  expectPoolsToStayAt(8);
}

TEST_F(Restarts, PoolsThatGrewMeanwhileAreNotCut) {
  startPools(2);
  restart([&] { resizePools(8); });
  expectPoolsToStayAt(8);
}

TEST_F(Restarts, PoolsAreNotCutToATotalThatNoMoveExplains) {
  startPools(8);
  restart([&] {
    AutoscalerMemory memory = decodeMemory(storedMemory());
    memory.calculation.total = memory.calculation.history.recommendations.at(0).replicas = 4;
    CheckpointState stored{.exists = true};
    const AutoscalerRecord record = decodeAutoscaler(cluster.server.store.find("autoscalers", key)->fields());
    ASSERT_TRUE(cluster.server
                    .handle(saveRequest(record, memory, Urgency::Background, stored, clock.now()), "kubectl")
                    .ok());
  });
  expectPoolsToStayAt(8);
}

TEST_F(Restarts, ADamagedCheckpointIsReplacedAndShrinksNothing) {
  startAtEight("stabilizationWindowSeconds: 60");
  clock.advance(50s);
  restart([&] { cluster.patch("autoscalercheckpoints", key, {{"memory", storedMemory().substr(1)}}); });
  clock.advance(55s);
  EXPECT_EQ(replicasOf("deployments"), 8);
  EXPECT_NO_THROW(decodeMemory(storedMemory()));
}

TEST_F(Restarts, WithoutTheCrdItScalesAndSaysSo) {
  link->intercept = [](const k8s::Request& request) {
    return request.path.find("checkpoints") != std::string::npos ? std::optional(k8s::Response{.status = 404})
                                                                 : std::nullopt;
  };
  startAtEight("stabilizationWindowSeconds: 60");
  clock.advance(90s);
  EXPECT_EQ(replicasOf("deployments"), 2);
  EXPECT_THAT(read("autoscalers", "/status/conditions/3/message"), HasSubstr("CRD is not installed"));
  link->intercept = nullptr;
  clock.advance(90s);
  EXPECT_EQ(read("autoscalers", "/status/conditions/3/type"), "");
}

TEST_F(Restarts, AShrinkIsStoredBeforeItIsWritten) {
  startAtEight("stabilizationWindowSeconds: 0");
  requests.clear();
  clock.advance(20s);
  const auto scale = std::ranges::find(requests, "PATCH /apis/apps/v1/namespaces/shop/deployments/web/scale");
  ASSERT_NE(scale, requests.end());
  EXPECT_THAT(*std::prev(scale),
              HasSubstr("PATCH /apis/rollscale.dev/v1alpha1/namespaces/shop/autoscalercheckpoints/web"));
}

TEST_F(Restarts, AtRestNothingIsStored) {
  startAtEight("stabilizationWindowSeconds: 300");
  cpu = 78;
  requests.clear();
  killEvery25Seconds(5min);
  EXPECT_EQ(countRequests("PATCH"), 0);
}

// The level is at the edge of the tolerance, so proposals go back and forth between 8 and fewer.
TEST_F(Restarts, NoisyProposalsAreSeldomStored) {
  startAtEight("stabilizationWindowSeconds: 300");
  cpuOf = [this](const sim::Stored&) { return clock.uptime() / 15s % 3 == 0 ? 74 : 66; };
  clock.advance(5min);
  requests.clear();
  clock.advance(1h);
  EXPECT_EQ(replicasOf("deployments"), 8);
  EXPECT_EQ(countRequests("checkpoints"), 0);
}

TEST(StoredMemory, OfTheFirstFormatReadsWhole) {
  const std::string text = k8s::readTrimmed(sourcePath("tests/cases/checkpoint-memory.json"));
  const AutoscalerMemory memory = decodeMemory(text);
  EXPECT_EQ(memory.calculation.pools.at(0).workload.metrics.at(0).trial.provenNeed, 3);
  // The library's numbers do not read back to the last bit, so fractions are compared as far as they are
  // written.
  const auto flatten = [](const std::string& json) {
    std::map<std::string, std::string> leaves;
    const std::function<void(const std::string&, const boost::json::value&)> visit = [&](const auto& path,
                                                                                         const auto& value) {
      if (value.is_object()) {
        for (const auto& member : value.get_object())
          visit(path + "/" + std::string(member.key()), member.value());
      } else if (value.is_array()) {
        for (std::size_t index = 0; index < value.get_array().size(); ++index)
          visit(fmt::format("{}/{}", path, index), value.at(index));
      } else {
        leaves[path] =
            value.is_double() ? fmt::format("{:.4g}", value.get_double()) : boost::json::serialize(value);
      }
    };
    visit("", boost::json::parse(json));
    return leaves;
  };
  EXPECT_THAT(flatten(encodeMemory(memory)), ::testing::IsSupersetOf(flatten(text)));
}

TEST(StoredMemory, KeepsTheTrialsOfAHundredPoolsWithinItsLimit) {
  AutoscalerMemory memory = decodeMemory(k8s::readTrimmed(sourcePath("tests/cases/checkpoint-memory.json")));
  memory.workloads.resize(100, memory.workloads.at(0));
  memory.calculation.pools.resize(100, pools::PoolMemory(memory.calculation.pools.at(0)));
  const std::string text = encodeMemory(memory);
  EXPECT_LE(text.size(), 65536);
  EXPECT_EQ(decodeMemory(text).calculation.pools.at(99).workload.metrics.at(0).trial.provenNeed, 3);
}

}  // namespace
}  // namespace rollscale::testing
