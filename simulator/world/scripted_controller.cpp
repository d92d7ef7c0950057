#include "simulator/world/scripted_controller.h"

#include "reconciler/records/rollout_status.h"
#include "reconciler/rollout/rollout_writes.h"
#include "strategies/rollout/canary_steps.h"
#include "strategies/rollout/facts.h"

namespace rollscale::sim {
namespace {

// Traffic moves only to pods that are there to take it.
std::optional<rollout::Weights> nextWeights(const rollout::Snapshot& snapshot,
                                            const rollout::TrafficRouting& routing) {
  const rollout::ReplicaSet* stable = stableSet(snapshot);
  const rollout::ReplicaSet* canary = currentSet(snapshot);
  if (!stable || !canary || isHalted(snapshot) || isReleaseOutdated(snapshot)) return std::nullopt;
  const std::vector<rollout::Sizing> sizings = sizeReplicaSets(snapshot);
  const Count recorded = stable == canary ? 0 : recordedWeight(snapshot, *canary);
  Count weight = stable == canary ? 0 : wantedWeight(snapshot, *canaryOf(snapshot));
  if (isAborted(snapshot) && routing.dynamicStableScale)
    weight = std::min(recorded, sizings[0].weight.value_or(0));
  if (weight > recorded &&
      lastingAvailable(*canary) < std::max<Count>(findSizing(sizings, canary)->target, 1))
    weight = recorded;
  if (stable != canary &&
      lastingAvailable(*stable) < replicasOf(snapshot) * (routing.maxWeight - weight) / routing.maxWeight)
    return std::nullopt;
  return rollout::Weights{.canary = {.weight = weight, .hash = canary->hash},
                          .stable = {.weight = routing.maxWeight - weight, .hash = stable->hash}};
}

boost::json::object encodeDestination(const rollout::Destination& destination) {
  return {{"weight", destination.weight}, {"podTemplateHash", destination.hash}};
}

}  // namespace

ScriptedController::ScriptedController(ApiServer& server, Mirror& mirror, k8s::Clock& clock)
    : server_(server), mirror_(mirror), clock_(clock) {
  changes_ = server.store.observe([this](const Change& change) {
    const std::string& plural = change.object().plural;
    if (plural == "rollouts" || plural == "replicasets" || plural == "services" || plural == "deployments")
      wake(reactionTime);
  });
}

void ScriptedController::setRunning(bool running) {
  running_ = running;
  wake(reactionTime);
}

void ScriptedController::wake(Duration delay) {
  if (wakeAt_ && *wakeAt_ <= clock_.now() + delay) return;
  wakeAt_ = clock_.now() + delay;
  timer_ = clock_.after(delay, [this] {
    wakeAt_.reset();
    if (!running_) return;
    for (const auto& [key, object] : ObjectStore::Objects(server_.store.all("rollouts"))) reconcile(object);
  });
}

bool ScriptedController::route(const StoredPointer& object, const rollout::Snapshot& snapshot) {
  const rollout::TrafficRouting* routing = routingOf(snapshot);
  const std::optional<rollout::Weights> weights =
      hasRouter(snapshot) ? nextWeights(snapshot, *routing) : std::nullopt;
  if (!weights || weights == snapshot.status.weights) return false;
  boost::json::object patch;
  patch["status"].emplace_object()["canary"].emplace_object()["weights"] = {
      {"canary", encodeDestination(weights->canary)}, {"stable", encodeDestination(weights->stable)}};
  server_.store.patch(object, patch, {.manager = std::string(kManager)});
  return true;
}

void ScriptedController::reconcile(const StoredPointer& object) {
  std::optional<RolloutView> view = mirror_.view(object->key);
  if (!view) return;
  if (view->awaitsReferent) {
    wake(reactionTime);
    return;
  }
  rollout::Snapshot& snapshot = view->snapshot;
  const RolloutRecord& record = *view->record;
  snapshot.spec.argoOnlyFields.clear();
  snapshot.stepsHash = record.stepsHash.value_or(hashLabelOf(record.stepsDigest));
  // Records drop the conditions of Rollouts that are not rollscale's, and this controller needs its own.
  auto withConditions = std::make_shared<RolloutRecord>(record);
  snapshot.status = withConditions->status = decodeRolloutStatus(object->fields()["status"]);
  const auto original = std::exchange(view->record, std::move(withConditions));
  if (route(object, snapshot)) return;

  rollout::Plan plan = rollout::plan(snapshot, rollout::Mode::Standalone);
  if (!specProblem(snapshot).empty() || (canaryOf(snapshot) && snapshot.spec.paused)) plan.resizes.clear();
  const StoredPointer holder =
      record.workloadRef ? server_.store.find(templateResource(record.workloadRef->kind).plural,
                                              {.ns = object->key.ns, .name = record.workloadRef->name})
                         : object;
  const auto source =
      holder ? std::optional(TemplateSource{.rollout = object->fields(), .holder = holder->fields()})
             : std::nullopt;
  for (const Write& write : writesFor(*view, plan, source)) {
    if (!server_.handle(write.request, std::string(kManager)).ok()) break;
  }
  if (plan.wakeAt) wake(*plan.wakeAt - clock_.now());
}

}  // namespace rollscale::sim
