#include "simulator/world/pod_controller.h"

#include <algorithm>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/records/pod_record.h"

namespace rollscale::sim {
namespace {

constexpr Duration kControllerDelay{5};
// A simulation is for policies, not for fleets, and an unbounded one would never end.
constexpr Count kMaxPodsPerSet = 20000;

Author podManager() {
  return {.manager = "kube-controller-manager"};
}

}  // namespace

Count PodSet::readyPods() const {
  return std::ranges::count(pods, true, &SimulatedPod::ready);
}

PodController::PodController(ObjectStore& store, k8s::Clock& clock, StartUp startUp, bool publishPods)
    : store_(store), clock_(clock), startUp_(std::move(startUp)), publishPods_(publishPods), timers_(clock) {
  changes_ = store.observe([this](const Change& change) {
    const Stored& object = change.object();
    const bool makesPods = object.plural == "replicasets" || object.plural == "statefulsets";
    if (makesPods && change.author.manager != podManager().manager) {
      timers_.after(kControllerDelay, [this, name = Name(object.plural, object.key)] { sync(name); });
    }
  });
}

void PodController::crash(const k8s::Key& replicaSet, Count count) {
  const Name name("replicasets", replicaSet);
  PodSet& set = sets_[name];
  for (; count > 0 && !set.pods.empty() && set.pods[0].ready; --count) remove(set, 0);
  sync(name);
}

void PodController::sync(const Name& name) {
  PodSet& set = sets_[name];
  const StoredPointer owner = store_.find(name.first, name.second);
  const Count wanted = owner ? owner->fields()["spec"]["replicas"].integer().value_or(1) : 0;
  if (wanted > kMaxPodsPerSet)
    throw k8s::InputError("the simulation reached more than the limit of 20,000 pods in one ReplicaSet");
  // The newest go first, which also takes those that are not ready before those that are.
  while (std::ssize(set.pods) > wanted) remove(set, set.pods.size() - 1);
  if (!owner) {
    sets_.erase(name);
    return;
  }
  set.owner = owner;
  set.labels = k8s::decodeLabels(owner->fields()["spec"]["template"]["metadata"]["labels"]);
  if (publishPods_) set.requests = decodeRequests(owner->fields()["spec"]["template"]["spec"]);
  if (std::ssize(set.pods) < wanted) timers_.after(startUp_(*owner), [this, name] { sync(name); });
  while (std::ssize(set.pods) < wanted) add(set);
  for (SimulatedPod& pod : set.pods) {
    if (pod.ready || pod.readyAt > clock_.now()) continue;
    pod.ready = true;
    publish(set, pod);
  }
  const Count ready = set.readyPods();
  const k8s::Field status = owner->fields()["status"];
  if (status["replicas"].integer().value_or(0) == wanted &&
      status["readyReplicas"].integer().value_or(0) == ready)
    return;
  store_.patch(owner,
               {{"status", {{"replicas", wanted}, {"readyReplicas", ready}, {"availableReplicas", ready}}}},
               podManager());
}

void PodController::add(PodSet& set) {
  const Time now = clock_.now();
  set.pods.push_back({.name = set.owner->key.name + "-" + std::to_string(++serial_),
                      .created = now,
                      .readyAt = now + startUp_(*set.owner)});
  publish(set, set.pods.back());
}

void PodController::remove(PodSet& set, std::size_t index) {
  if (publishPods_)
    store_.erase(store_.find("pods", {.ns = set.owner->key.ns, .name = set.pods[index].name}), podManager());
  set.pods.erase(set.pods.begin() + static_cast<std::ptrdiff_t>(index));
}

void PodController::publish(const PodSet& set, const SimulatedPod& pod) {
  if (!publishPods_) return;
  const k8s::Field owner = set.owner->fields();
  const k8s::Field podTemplate = owner["spec"]["template"];
  boost::json::array owners;
  owners.push_back(boost::json::object{
      {"kind", owner["kind"].text()}, {"name", set.owner->key.name}, {"controller", true}});
  boost::json::array conditions;
  conditions.push_back(
      boost::json::object{{"type", "Ready"},
                          {"status", pod.ready ? "True" : "False"},
                          {"lastTransitionTime", k8s::formatTime(pod.ready ? pod.readyAt : pod.created)}});
  store_.load(
      "pods",
      {{"metadata",
        {{"namespace", set.owner->key.ns},
         {"name", pod.name},
         {"labels", podTemplate["metadata"]["labels"].json()},
         {"ownerReferences", owners}}},
       {"spec", podTemplate["spec"].json()},
       {"status",
        {{"phase", "Running"}, {"startTime", k8s::formatTime(pod.created)}, {"conditions", conditions}}}},
      podManager());
}

}  // namespace rollscale::sim
