#include "simulator/world/deployment_controller.h"

#include <algorithm>
#include <span>

#include "reconciler/names.h"
#include "reconciler/records/rollout_record.h"
#include "reconciler/records/workload_records.h"
#include "strategies/rollout/canary_steps.h"

namespace rollscale::sim {
namespace {

constexpr Duration kDeploymentDelay{5};
constexpr std::string_view kMaxReplicasAnnotation = "deployment.kubernetes.io/max-replicas";

struct OwnedSet {
  StoredPointer object;
  Count size = 0;
  Count available = 0;
  Count sizedFor = 0;  // replicas plus surge when it was last sized
};
// The one that runs the Deployment's template comes first, then the others, oldest first.
using OwnedSets = std::vector<OwnedSet>;

Author deploymentManager() {
  return {.manager = "deployment-controller"};
}

Count totalOf(const OwnedSets& sets, Count OwnedSet::* field) {
  Count total = 0;
  for (const OwnedSet& set : sets) total += set.*field;
  return total;
}

boost::json::value replicaSetFor(const Stored& deployment, const std::string& hash) {
  boost::json::value podTemplate = deployment.fields()["spec"]["template"].json();
  if (!k8s::Field(podTemplate)["metadata"]["labels"])
    deployment.fields()["spec"]["template"]["metadata"]["labels"].fail("is required");
  boost::json::object& labels = podTemplate.at("metadata").at("labels").as_object();
  labels[names::kDeploymentHashLabel] = hash;
  boost::json::array owners;
  owners.push_back(
      boost::json::object{{"kind", "Deployment"}, {"name", deployment.key.name}, {"controller", true}});
  return {{"kind", "ReplicaSet"},
          {"metadata",
           {{"namespace", deployment.key.ns},
            {"name", deployment.key.name + "-" + hash},
            {"labels", labels},
            {"ownerReferences", owners}}},
          {"spec", {{"replicas", 0}, {"template", podTemplate}}}};
}

OwnedSets ownedSets(ObjectStore& store, const Stored& deployment) {
  const std::string hash = hashLabelOf(digestTemplate(deployment.fields()["spec"]["template"]));
  const k8s::Key current{.ns = deployment.key.ns, .name = deployment.key.name + "-" + hash};
  if (!store.find("replicasets", current))
    store.create("replicasets", replicaSetFor(deployment, hash), deploymentManager());
  OwnedSets sets;
  for (const auto& [key, object] : store.all("replicasets")) {
    const k8s::Field fields = object->fields();
    if (deploymentOf(*object) != deployment.key) continue;
    const Count size = fields["spec"]["replicas"].integer().value_or(0);
    sets.push_back({.object = object,
                    .size = size,
                    .available = std::min(fields["status"]["availableReplicas"].integer().value_or(0), size),
                    .sizedFor = numericAnnotation(fields, kMaxReplicasAnnotation).value_or(0)});
  }
  std::ranges::sort(sets, {}, [&](const OwnedSet& set) {
    return std::pair(set.object->key != current,
                     set.object->fields()["metadata"]["creationTimestamp"].text());
  });
  return sets;
}

// A change of count in the middle of an update is spread over the ReplicaSets by their sizes.
void scaleInProportion(OwnedSets& sets, Count maxTotal) {
  for (OwnedSet& set : sets) {
    if (set.sizedFor > 0) set.size = ((2 * set.size * maxTotal) + set.sizedFor) / (2 * set.sizedFor);
  }
  Count& largest = std::ranges::max_element(sets, {}, &OwnedSet::size)->size;
  largest = std::max<Count>(largest + maxTotal - totalOf(sets, &OwnedSet::size), 0);
}

void roll(OwnedSets& sets, Count replicas, const rollout::Limits& limits) {
  OwnedSet& newest = sets[0];
  const Count room = std::max<Count>(limits.maxTotal - totalOf(sets, &OwnedSet::size), 0);
  newest.size = std::min(newest.size + room, replicas);
  Count unneeded = totalOf(sets, &OwnedSet::size) - limits.minAvailable - (newest.size - newest.available);
  Count spare = totalOf(sets, &OwnedSet::available) - limits.minAvailable;
  for (OwnedSet& old : std::span(sets).subspan(1)) {
    const Count unhealthy = std::clamp<Count>(unneeded, 0, std::max<Count>(old.size - old.available, 0));
    old.size -= unhealthy;
    unneeded -= unhealthy;
    const Count healthy = std::clamp<Count>(spare, 0, old.size);
    old.size -= healthy;
    spare -= healthy;
  }
}

}  // namespace

std::optional<k8s::Key> deploymentOf(const Stored& replicaSet) {
  const k8s::Field owner = k8s::controllerOf(replicaSet.fields());
  if (owner["kind"].text() != "Deployment") return std::nullopt;
  return k8s::Key{.ns = replicaSet.key.ns, .name = owner["name"].text()};
}

DeploymentController::DeploymentController(ObjectStore& store, k8s::Clock& clock)
    : store_(store), timers_(clock) {
  changes_ = store.observe([this](const Change& change) {
    const Stored& object = change.object();
    std::optional<k8s::Key> key;
    if (object.plural == "deployments") key = object.key;
    if (object.plural == "replicasets") key = deploymentOf(object);
    if (key) timers_.after(kDeploymentDelay, [this, key] { sync(*key); });
  });
}

void DeploymentController::sync(const k8s::Key& key) {
  const StoredPointer deployment = store_.find("deployments", key);
  if (!deployment) return;
  const k8s::Field spec = deployment->fields()["spec"];
  const Count replicas = spec["replicas"].integer().value_or(1);
  const k8s::Field update = spec["strategy"]["rollingUpdate"];
  const rollout::Limits limits =
      spec["strategy"]["type"].text() == "Recreate"
          ? rollout::Limits{.maxTotal = replicas}
          : rollout::limitsOf({.maxSurge = decodeIntOrPercent(update["maxSurge"]),
                               .maxUnavailable = decodeIntOrPercent(update["maxUnavailable"])},
                              replicas);
  OwnedSets sets = ownedSets(store_, *deployment);
  const auto isActive = [](const OwnedSet& set) { return set.size > 0; };
  const auto active = std::ranges::find_if(sets, isActive);
  if (active == sets.end() || active->sizedFor == limits.maxTotal) {
    roll(sets, replicas, limits);
  } else {
    scaleInProportion(sets, std::ranges::count_if(sets, isActive) == 1 ? replicas : limits.maxTotal);
  }
  Count pods = 0;
  for (const OwnedSet& set : sets) {
    pods += set.object->fields()["status"]["replicas"].integer().value_or(0);
    boost::json::object patch;
    patch["metadata"].emplace_object()["annotations"].emplace_object()[kMaxReplicasAnnotation] =
        std::to_string(limits.maxTotal);
    patch["spec"].emplace_object()["replicas"] = set.size;
    store_.patch(set.object, patch, deploymentManager());
  }
  store_.patch(deployment,
               {{"status", {{"replicas", pods}, {"readyReplicas", totalOf(sets, &OwnedSet::available)}}}},
               deploymentManager());
}

}  // namespace rollscale::sim
