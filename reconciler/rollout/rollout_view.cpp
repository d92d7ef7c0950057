#include "reconciler/rollout/rollout_view.h"

#include "reconciler/names.h"
#include "strategies/rollout/facts.h"

namespace rollscale {
namespace {

k8s::Selector baseSelector(Cluster& cluster, const RolloutRecord& record) {
  if (!record.selector.empty() || !record.workloadRef) return record.selector;
  const auto referent =
      cluster.watchTemplates(record.workloadRef->kind).store.find(*record.meta.ns, record.workloadRef->name);
  return referent ? referent->selector : k8s::Selector();
}

// Finds the ReplicaSet that runs a template: by its content, by our own hash, or by what Argo last made of
// it.
std::string templateHashOf(const RolloutView& view, Digest digest, const ArgoVerdict* verdict) {
  const RolloutRecord& record = *view.record;
  std::string ours = hashLabelOf(digest);
  const ReplicaSetRecord* match = nullptr;
  for (const auto& set : view.replicaSets) {
    if (set->templateDigest != digest && set->hash != ours) continue;
    if (!match || set->hash == record.status.currentHash) match = set.get();
  }
  if (match) return match->hash;
  if (!verdict || record.workloadRef || verdict->templateDigest != digest) return ours;
  // Argo advances observedGeneration before it has taken in a new template, but numbers the revision first.
  const rollout::ReplicaSet* named = findByHash(view.snapshot, verdict->podHash);
  return named && (verdict->revision == 0 || named->revision == verdict->revision) ? named->hash : ours;
}

std::string stepsHashOf(const RolloutRecord& record, const ArgoVerdict* verdict) {
  const bool seenByArgo = verdict && verdict->stepsDigest == record.stepsDigest;
  if (seenByArgo && (!record.stepsHash || verdict->stepsHash.empty())) return verdict->stepsHash;
  // Steps that only Argo can hash are steps that only Argo runs, so its hash is kept for its return.
  return record.stepsHash.value_or(record.otherController->empty() ? record.status.stepsHash : "unknown");
}

rollout::Service serviceModel(const std::shared_ptr<const ServiceRecord>& service) {
  return service ? rollout::Service{.exists = true, .hash = service->hash} : rollout::Service{};
}

}  // namespace

const ReplicaSetRecord& RolloutView::recordOf(const rollout::ReplicaSet& set) const {
  return *replicaSets.at(static_cast<std::size_t>(&set - snapshot.replicaSets.data()));
}

k8s::Selector RolloutView::autoscaledSelector() const {
  k8s::Selector narrowed = selector;
  if (const rollout::ReplicaSet* active = activeSet(snapshot))
    narrowed.require(names::kHashLabel, active->hash);
  return narrowed;
}

ReplicaSetRecords replicaSetsOf(Cluster& cluster, const RolloutRecord& record, Retired retired) {
  const k8s::Selector selector = baseSelector(cluster, record);
  ReplicaSetRecords sets;
  const auto add = [&](const ReplicaSetRecord* set) {
    const rollout::Status& status = record.status;
    if (retired == Retired::LeftOut && set->size == 0 && set->pods == 0 && set->hash != status.currentHash &&
        set->hash != status.stableHash && set->hash != status.activeHash)
      return;

    sets.push_back(cluster.replicaSets.store.find(*set->meta.ns, set->meta.name));
  };
  for (const ReplicaSetRecord* set : cluster.replicaSetsByOwner.at(record.meta.key())) {
    if (*set->ownerUid == record.uid || set->ownerUid->empty() || record.uid.empty()) add(set);
  }
  for (const ReplicaSetRecord* orphan : cluster.replicaSetsByOwner.at({.ns = *record.meta.ns})) {
    if (!selector.empty() && selector.matches(*orphan->labels)) add(orphan);
  }
  return sets;
}

RolloutView viewRollout(Cluster& cluster, const std::shared_ptr<const RolloutRecord>& record,
                        ReplicaSetRecords replicaSets) {
  const std::string& ns = *record->meta.ns;
  std::ranges::sort(replicaSets, std::greater(),
                    [](const auto& set) { return std::tie(set->revision, set->created, set->meta.name); });
  RolloutView view{.record = record,
                   .replicaSets = std::move(replicaSets),
                   .serving = cluster.services.store.find(ns, record->spec.servingService),
                   .candidate = cluster.services.store.find(ns, record->spec.candidateService),
                   .selector = baseSelector(cluster, *record),
                   .snapshot = {.spec = record->spec, .status = record->status, .now = cluster.clock.now()}};
  rollout::Snapshot& snapshot = view.snapshot;
  snapshot.serving = serviceModel(view.serving);
  snapshot.candidate = serviceModel(view.candidate);
  snapshot.replicaSets.reserve(view.replicaSets.size());
  for (const auto& set : view.replicaSets) snapshot.replicaSets.push_back(set->model());

  const ArgoVerdict* verdict = cluster.argoVerdict(record->meta.key());
  snapshot.stepsHash = stepsHashOf(*record, verdict);
  if (!record->workloadRef) {
    snapshot.templateHash = templateHashOf(view, record->templateDigest, verdict);
    return view;
  }
  const Watched<TemplateRecord>& templates = cluster.watchTemplates(record->workloadRef->kind);
  view.referent = templates.store.find(ns, record->workloadRef->name);
  view.awaitsReferent =
      templates.cache && !templates.cache->watcher().synced() && templates.cache->watcher().problem().empty();
  if (view.referent) snapshot.templateHash = templateHashOf(view, view.referent->templateDigest, verdict);
  if (snapshot.spec.problem.empty() && (!view.referent || view.selector.empty())) {
    snapshot.spec.problem = view.referent ? "spec.selector: is required"
                                          : "spec.workloadRef: cannot find " + record->workloadRef->kind +
                                                " " + record->workloadRef->name;
  }
  return view;
}

std::optional<std::string> whyLeftAlone(const RolloutRecord& record, const Options& options, Time now) {
  if (record.hold.isOn(now)) return "it has " + record.hold.describe();
  if (record.deleting) return "it is being deleted";
  if (!options.selector.matches(*record.labels)) return "it does not match --selector";
  // The label is also how a Rollout that has been handed over is kept away from Argo.
  if (record.handedOver && options.mode == rollout::Mode::Standalone) return std::nullopt;
  const std::string* instance = k8s::findLabel(*record.labels, names::kInstanceLabel);
  if (instance ? *instance != options.instanceId : !options.instanceId.empty()) {
    return "its controller-instance-id label is not --instance-id";
  }
  return std::nullopt;
}

rollout::Mode modeFor(const RolloutRecord& record, const Options& options) {
  return record.otherController->empty() ? options.mode : rollout::Mode::Sidecar;
}

}  // namespace rollscale
