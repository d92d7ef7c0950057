#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reconciler/records/digest.h"
#include "strategies/rollout/plan.h"
#include "strategies/rollout/reasons.h"
#include "tests/support/client.h"

namespace rollscale::rollout {
namespace {

using namespace std::chrono_literals;

// Mid-release from "old" to "new", last sized for 10 replicas, with every pod available.
Snapshot releaseOf(std::variant<Canary, BlueGreen> strategy, Count replicas, Count newSize, Count oldSize) {
  Snapshot snapshot{.spec = {.replicas = replicas, .strategy = std::move(strategy)},
                    .status = {.currentHash = "new", .stableHash = "old", .stepIndex = 1},
                    .serving = {.exists = true, .hash = "old"},
                    .templateHash = "new"};
  for (const auto& [name, size] : {std::pair("new", newSize), {"old", oldSize}}) {
    snapshot.replicaSets.push_back(
        {.name = name, .hash = name, .size = size, .pods = size, .available = size, .stamp = 10});
  }
  return snapshot;
}

Canary atWeight(Count weight, std::optional<TrafficRouting> routing = {}) {
  return {.steps = {{.weight = weight}, {.pause = Pause{}}}, .routing = routing};
}

void route(Snapshot& snapshot, Count weight) {
  snapshot.status.weights = {.canary = {.weight = weight, .hash = "new"},
                             .stable = {.weight = 100 - weight, .hash = "old"}};
}

std::string show(const std::vector<Sizing>& sizings) {
  std::string text;
  for (const Sizing& each : sizings)
    text += fmt::format("{}{}:{} {}", text.empty() ? "" : ", ", nameOf(each.role), each.set->name, each.next);
  return text;
}
std::string nextSizes(const Snapshot& snapshot) {
  return show(sizeReplicaSets(snapshot));
}
std::string sidecarWrites(const Snapshot& snapshot) {
  return show(plan(snapshot, Mode::Sidecar).resizes);
}

// Argo writes only the first ReplicaSet that changes. Pods start more slowly than it writes.
std::string movesOf(Snapshot snapshot) {
  const auto both = [&] {
    return fmt::format("{}/{} ", snapshot.replicaSets[0].size, snapshot.replicaSets[1].size);
  };
  std::string text = both();
  for (int round = 0; round < 20; ++round) {
    const std::vector<Sizing> sizings = sizeReplicaSets(snapshot);
    const auto first =
        std::ranges::find_if(sizings, [](const Sizing& each) { return each.next != each.set->size; });
    if (first == sizings.end()) {
      for (ReplicaSet& set : snapshot.replicaSets) set.available = set.size;
      continue;
    }
    snapshot.replicaSets[first->set->name == "new" ? 0 : 1].size = first->next;
    text += both();
  }
  return text;
}

TEST(BasicCanary, MovesAsArgoDoes) {
  EXPECT_EQ(movesOf(releaseOf(atWeight(20), 20, 2, 8)), "2/8 2/16 4/16 ");
  EXPECT_EQ(movesOf(releaseOf(atWeight(20), 5, 2, 8)), "2/8 2/6 1/6 1/4 ");
  EXPECT_EQ(movesOf(releaseOf(atWeight(50), 10, 0, 10)), "0/10 0/8 5/8 5/5 ");
  Snapshot aborted = releaseOf(atWeight(50), 10, 5, 5);
  aborted.status.abort = true;
  EXPECT_EQ(movesOf(aborted), "5/5 5/8 3/8 3/10 0/10 ");
  EXPECT_EQ(sidecarWrites(aborted), "");
  aborted.spec.replicas = 12;
  EXPECT_EQ(sidecarWrites(aborted), "stable:old 10");
}

TEST(BasicCanary, APauseBetweenStepsKeepsTheShareThatItHad) {
  Snapshot snapshot = releaseOf(atWeight(50), 20, 1, 9);
  snapshot.spec.paused = true;
  EXPECT_EQ(sidecarWrites(snapshot), "stable:old 18, canary:new 2");
}

TEST(BlueGreen, ActiveComesFirstThenStableThenPreview) {
  Snapshot snapshot = releaseOf(BlueGreen{.previewReplicaCount = 2}, 15, 2, 10);
  EXPECT_EQ(nextSizes(snapshot), "active:old 15, preview:new 2");
  snapshot.status.previewCheckpoint = true;
  EXPECT_EQ(nextSizes(snapshot), "active:old 15, preview:new 15");
  snapshot.serving.hash = "new";
  EXPECT_EQ(sidecarWrites(snapshot), "active:new 15, stable:old 15");
  snapshot.spec.replicas.reset();
  EXPECT_EQ(nextSizes(snapshot), "active:new 1, stable:old 1");
  EXPECT_EQ(sidecarWrites(snapshot), "");
}

TEST(BlueGreen, ARetiredRevisionTracksTheCountUntilItsDeadline) {
  Snapshot snapshot = releaseOf(BlueGreen{}, 15, 10, 10);
  snapshot.serving.hash = snapshot.status.stableHash = "new";
  EXPECT_EQ(sizeReplicaSets(snapshot)[1].deadline, snapshot.now + 30s);
  snapshot.replicaSets[1].deadline = snapshot.now + 1s;
  EXPECT_EQ(nextSizes(snapshot), "active:new 15, older:old 15");
  EXPECT_EQ(sidecarWrites(snapshot), "active:new 15");
  snapshot.spec.retirement.revisionLimit = 0;
  EXPECT_EQ(nextSizes(snapshot), "active:new 15, older:old 0");
}

TEST(BlueGreen, WithNothingActiveOlderPodsGoOnlyAsTheLatestsArrive) {
  Snapshot snapshot = releaseOf(BlueGreen{.previewReplicaCount = 2}, 12, 5, 10);
  snapshot.serving.hash = "gone";
  EXPECT_EQ(nextSizes(snapshot), "latest:new 12, older:old 7");
  EXPECT_EQ(sidecarWrites(snapshot), "latest:new 12");
  snapshot.serving = {};
  EXPECT_EQ(nextSizes(snapshot), "latest:new 12, stable:old 12");
  snapshot.status.abort = true;
  EXPECT_EQ(nextSizes(snapshot), "latest:old 12, older:new 2");
}

TEST(RoutedCanary, AnAbortedRevisionIsHeldAndNeverRevived) {
  Snapshot held = releaseOf(atWeight(25, TrafficRouting{}), 20, 3, 10);
  held.status.abort = true;
  route(held, 0);
  EXPECT_EQ(nextSizes(held), "stable:old 20, canary:new 3");
  held.replicaSets[0].deadline = held.now;
  EXPECT_EQ(nextSizes(held), "stable:old 20, canary:new 0");

  Snapshot dynamic = releaseOf(Canary{.steps = {{.weight = 20}, {.weight = 50}, {.weight = 80}},
                                      .routing = TrafficRouting{.dynamicStableScale = true}},
                               10, 8, 2);
  dynamic.status.abort = true;
  route(dynamic, 80);
  EXPECT_EQ(nextSizes(dynamic), "stable:old 5, canary:new 8");
  dynamic.spec.replicas = 30;
  dynamic.replicaSets[0].size = dynamic.replicaSets[0].available = 0;
  route(dynamic, 0);
  EXPECT_EQ(nextSizes(dynamic), "stable:old 30, canary:new 0");
}

TEST(Sidecar, LeavesAloneWhatTheControllerHasSeenOrIsAboutToChange) {
  const Snapshot base = releaseOf(atWeight(20), 20, 2, 8);
  EXPECT_EQ(sidecarWrites(base), "stable:old 16, canary:new 4");
  const auto with = [&](const std::function<void(Snapshot&)>& change) {
    Snapshot changed = base;
    change(changed);
    return sidecarWrites(changed);
  };
  EXPECT_EQ(with([](Snapshot& it) { it.replicaSets[1].stamp = 20; }), "canary:new 4");
  EXPECT_EQ(with([](Snapshot& it) { it.replicaSets[0].stamp.reset(); }), "stable:old 16");
  EXPECT_EQ(with([](Snapshot& it) { it.templateHash = "newer"; }), "");
  EXPECT_EQ(with([](Snapshot& it) { it.stepsHash = "edited"; }), "");
  EXPECT_EQ(with([](Snapshot& it) { it.status.controllerPause = true; }), "");
  EXPECT_EQ(with([](Snapshot& it) { it.status.promoteFull = true; }), "");
  EXPECT_EQ(with([](Snapshot& it) { it.spec.replicas = 5; }), "");
}

TEST(Sidecar, BringsAPausedCanaryBackWholeFromACountOfZero) {
  Snapshot snapshot = releaseOf(atWeight(20), 30, 0, 0);
  snapshot.spec.paused = true;
  for (ReplicaSet& set : snapshot.replicaSets) set.stamp = 0;
  EXPECT_EQ(sidecarWrites(snapshot), "stable:old 24, canary:new 6");
}

TEST(Sidecar, FeedsAnAbortedCanaryWhoseTrafficAPauseKeepsInPlace) {
  Snapshot snapshot = releaseOf(atWeight(20, TrafficRouting{}), 30, 2, 10);
  route(snapshot, 20);
  snapshot.spec.paused = true;
  snapshot.status.abort = true;
  EXPECT_EQ(sidecarWrites(snapshot), "stable:old 30, canary:new 6");
}

TEST(Digests, StepHashesAreArgos) {
  EXPECT_EQ(hashSteps(k8s::Field(boost::json::value())), "5ffbfbbd64");
  EXPECT_EQ(hashSteps(k8s::Field(testing::yaml("[{setWeight: 20}, {pause: {}}]"))), "54649b9f5c");
  EXPECT_EQ(hashSteps(k8s::Field(testing::yaml("[{analysis: {}}]"))), std::nullopt);
}

TEST(Digests, TemplatesDifferInMeaningNotInDefaults) {
  const auto digest = [](const std::string& container, const std::string& pod = "") {
    return digestTemplate(k8s::Field(
        testing::yaml("spec: {containers: [{name: a, image: 'a:1', " + container + "}], " + pod + "}")));
  };
  const Digest plain = digest("resources: {requests: {cpu: 0.5}}");
  EXPECT_EQ(
      digest("imagePullPolicy: IfNotPresent, tty: false, resources: {limits: {}, requests: {cpu: 500m}}",
             "securityContext: {}, restartPolicy: Always"),
      plain);
  std::set<Digest> distinct{plain};
  for (const char* change :
       {"", "imagePullPolicy: Always", "restartPolicy: Always", "securityContext: {runAsUser: 0}",
        "securityContext: {privileged: false}", "args: [a, b]", "args: [b, a]", "args: [ab]"}) {
    EXPECT_TRUE(distinct.insert(digest(change)).second) << change;
  }
}

}  // namespace
}  // namespace rollscale::rollout
