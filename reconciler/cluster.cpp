#include "reconciler/cluster.h"

#include <boost/algorithm/string/predicate.hpp>

#include "reconciler/names.h"

namespace rollscale {
namespace {

std::vector<k8s::Key> ownerOf(const ReplicaSetRecord& set) {
  if (!set.usable) return {};
  return {{.ns = *set.meta.ns, .name = *set.owner}};
}

std::vector<WorkloadName> targetsOf(const AutoscalerRecord& autoscaler) {
  std::vector<WorkloadName> targets;
  targets.reserve(autoscaler.pools.size());
  for (const pools::Pool& pool : autoscaler.pools) targets.push_back(workloadOf(autoscaler, pool));
  return targets;
}

}  // namespace

Readiness& Readiness::operator&=(const k8s::Watcher& watcher) {
  synced &= watcher.synced();
  live &= watcher.live();
  if (problem.empty() && !watcher.problem().empty()) {
    problem = "cannot watch " + watcher.query().resource.qualifiedName() + ": " + watcher.problem();
  }
  return *this;
}

bool WorkloadName::operator<(const WorkloadName& other) const {
  if (const auto order =
          std::tie(ns, name, group, cluster) <=> std::tie(other.ns, other.name, other.group, other.cluster);
      std::is_neq(order))
    return std::is_lt(order);
  return kind != other.kind && boost::ilexicographical_compare(kind, other.kind);
}

bool WorkloadName::isOfKind(const WorkloadName& other) const {
  return group == other.group && boost::iequals(kind, other.kind);
}

WorkloadName workloadOf(const AutoscalerRecord& autoscaler, const pools::Pool& pool) {
  return {.ns = *autoscaler.meta.ns,
          .group = std::string(k8s::groupOf(autoscaler.target.apiVersion)),
          .kind = autoscaler.target.kind,
          .name = pool.targetName,
          .cluster = pool.cluster};
}

k8s::Resource templateResource(const std::string& kind) {
  if (kind == "PodTemplate") return {.apiVersion = "v1", .plural = "podtemplates"};
  return {.apiVersion = "apps/v1", .plural = kind == "ReplicaSet" ? "replicasets" : "deployments"};
}

Cluster::Cluster(k8s::Api& server, k8s::Clock& time, std::string ns)
    : api(server),
      clock(time),
      discovery(server, time, [this] { learned(); }),
      replicaSetsByOwner(replicaSets.store, ownerOf),
      autoscalersByTarget(autoscalers.store, targetsOf),
      hpasByTarget(hpas.store, targetsOf),
      scaledObjectsByTarget(scaledObjects.store, targetsOf),
      podsByLabel(pods.store),
      ns_(std::move(ns)),
      rolloutQuery_{.resource = names::rollouts()},
      replicaSetQuery_{.resource = names::replicaSets(), .labelSelector = std::string(names::kHashLabel)},
      podQuery_{.resource = names::pods()} {
  rollouts.store.observe(
      [this](const RolloutRecord* before, const RolloutRecord* after) { rememberVerdict(before, after); });
  announce(rollouts.store, "argoproj.io", "Rollout");
}

template <typename Record>
const k8s::Watcher& Cluster::watch(Watched<Record>& watched, Record (*decode)(const k8s::Field&),
                                   const k8s::Query& query) {
  if (watched.cache) return watched.cache->watcher();
  k8s::Query scoped = query;
  scoped.ns = ns_;
  auto& cache =
      watched.cache.emplace(api, clock, std::move(scoped), watched.store, decode, [this] { learned(); });
  return *watchers_.emplace_back(&cache.watcher());
}

template <typename Record>
void Cluster::announce(k8s::Store<Record>& store, const std::string& group, const std::string& kind) {
  store.observe([this, group, kind](const Record* before, const Record* after) {
    const k8s::Meta& meta = (after ? after : before)->meta;
    const WorkloadName name{.ns = *meta.ns, .group = group, .kind = kind, .name = meta.name};
    // A PodTemplate has no generation.
    const bool specChanged =
        !before || !after || before->generation != after->generation || after->generation == 0;
    for (const Listener& listener : listeners_) {
      if (listener.onWorkload) listener.onWorkload(name, specChanged);
    }
  });
}

void Cluster::forEachHold(
    const std::function<void(const std::string&, const k8s::Meta&, const WriteHold&)>& visit) const {
  const auto among = [&, now = clock.now()](const std::string& kind, const auto& watched) {
    for (const auto& record : watched.store.all()) {
      if (record->hold.isOn(now)) visit(kind, record->meta, record->hold);
    }
  };
  among("Rollout", rollouts);
  among("ReplicaSet", replicaSets);
  among("Autoscaler", autoscalers);
  for (const auto& [resource, each] : scalables_) {
    if (each.kind != "ReplicaSet") among(each.kind, each.objects);
  }
}

void Cluster::focusOn(const RolloutRecord& rollout) {
  rolloutQuery_.fieldSelector = "metadata.name=" + rollout.meta.name;
  if (rollout.selector.empty()) return;
  podQuery_.labelSelector = rollout.selector.text();
  replicaSetQuery_.labelSelector += "," + rollout.selector.text();
}

// Every pass asks for its watches, and must not pay for building their queries.
template <k8s::Resource (*Resource)()>
static const k8s::Query& allOf() {
  static const k8s::Query kQuery{.resource = Resource()};
  return kQuery;
}

Readiness Cluster::watchRollouts() {
  Readiness readiness;
  readiness &= watch(rollouts, decodeRollout, rolloutQuery_);
  readiness &= watch(replicaSets, decodeReplicaSet, replicaSetQuery_);
  readiness &= watch(services, decodeService, allOf<names::services>());
  return readiness;
}

Readiness Cluster::watchOtherReplicaSets() {
  static const k8s::Query kQuery{.resource = names::replicaSets(),
                                 .labelSelector = "!" + std::string(names::kHashLabel),
                                 .metadataOnly = true};
  return Readiness() &= watch(otherReplicaSets, decodeOwnership, kQuery);
}

Readiness Cluster::watchPods() {
  return Readiness() &= watch(pods, decodePod, podQuery_);
}

Readiness Cluster::watchAutoscalers() {
  return Readiness() &= watch(autoscalers, decodeAutoscaler, allOf<names::autoscalers>());
}

Readiness Cluster::watchOtherAutoscalers() {
  Readiness readiness;
  readiness &= watch(hpas, decodeHpa, allOf<names::hpas>());
  readiness &= watch(scaledObjects, decodeScaledObject, allOf<names::scaledObjects>());
  return readiness;
}

Watched<TemplateRecord>& Cluster::watchTemplates(const std::string& kind) {
  const k8s::Resource resource = templateResource(kind);
  const auto [entry, added] = templates_.try_emplace(resource.plural);
  if (added) announce(entry->second.store, std::string(k8s::groupOf(resource.apiVersion)), kind);
  watch(entry->second, decodeTemplateHolder, {.resource = resource});
  return entry->second;
}

Scalables& Cluster::watchScalables(const k8s::Resource& resource, const std::string& kind) {
  const auto [entry, added] = scalables_.try_emplace(resource.qualifiedName());
  Scalables& scalables = entry->second;
  if (added) {
    scalables.kind = kind;
    scalables.objects.store.observe([&scalables](const ScalableRecord* before, const ScalableRecord* after) {
      // After etcd is restored, versions go back, and an old scale would pass for a new one.
      if (before && (!after || after->meta.version < before->meta.version)) {
        scalables.scales.erase(*before->meta.ns, before->meta.name);
      }
    });
    announce(scalables.objects.store, std::string(k8s::groupOf(resource.apiVersion)), kind);
  }
  watch(scalables.objects, decodeScalable, {.resource = resource, .metadataOnly = true});
  return scalables;
}

const ArgoVerdict* Cluster::argoVerdict(const k8s::Key& rollout) const {
  const auto found = verdicts_.find(rollout);
  return found == verdicts_.end() ? nullptr : &found->second;
}

void Cluster::rememberVerdict(const RolloutRecord* before, const RolloutRecord* after) {
  if (before && (!after || after->uid != before->uid)) verdicts_.erase(before->meta.key());
  if (!after || after->statusIsOurs || after->status.invalidSpec ||
      after->published.generation != std::to_string(after->generation)) {
    return;
  }
  verdicts_[after->meta.key()] = {.templateDigest = after->templateDigest,
                                  .stepsDigest = after->stepsDigest,
                                  .revision = after->revision,
                                  .podHash = after->status.currentHash,
                                  .stepsHash = after->status.stepsHash};
}

void Cluster::learned() const {
  for (const Listener& listener : listeners_) {
    if (listener.onLearned) listener.onLearned();
  }
}

}  // namespace rollscale
