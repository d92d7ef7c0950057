#include "reconciler/autoscaler/target.h"

#include <boost/json/value.hpp>

#include "reconciler/names.h"
#include "reconciler/rollout/rollout_writes.h"
#include "strategies/autoscaling/revisions.h"
#include "strategies/rollout/facts.h"
#include "strategies/rollout/health.h"
#include "strategies/rollout/reasons.h"

namespace rollscale {
namespace {

constexpr Duration kScaleTimeout = std::chrono::seconds(10);

// A cache that cannot be watched may be arbitrarily old, so nothing is decided from it. One that is only
// being listed again is good enough to grow by.
bool admit(const Readiness& readiness, Target& target) {
  if (target.problem.empty() && !readiness.live) target.problem = readiness.problem;
  target.loading = target.problem.empty() && (target.loading || !readiness.synced);
  target.cacheIsBehind |= !readiness.live;
  return target.isReadable();
}

bool absorbScale(Scalables& scalables, const k8s::Response& response) {
  try {
    if (!response.ok()) return false;
    const auto scale =
        std::make_shared<const ScaleRecord>(decodeScale(k8s::ParsedJson(response.body).root()));
    const auto known = scalables.scales.find(scale->meta.key());
    if (!known || known->meta.version < scale->meta.version) scalables.scales.put(scale);
    return true;
  } catch (const k8s::InputError&) {
    return false;
  }
}

void parseSelector(const std::string& text, Target& target) {
  try {
    target.selector = k8s::Selector::parse(text);
  } catch (const k8s::InputError& error) {
    target.selectorProblem = error.what();
  }
}

void readRollout(const AutoscalerRecord& autoscaler, Target& target) {
  Cluster& cluster = target.site->cluster;
  target.resource = names::rollouts();
  if (!admit(cluster.watchRollouts(), target)) return;
  const auto record = cluster.rollouts.store.find(target.key());
  if (!record) {
    target.problem = "Rollout " + target.name.name + " does not exist";
    return;
  }
  target.version = record->meta.version;
  target.replicas = record->spec.replicas;
  target.statusReplicas = record->status.counts.autoscaled;
  target.replicasManager = *record->replicasManager;
  target.hold = record->hold;
  // An HPA sees only what /scale shows, however stale that is.
  if (autoscaler.kind == AutoscalerRecord::Kind::HorizontalPodAutoscaler) {
    parseSelector(record->published.selector, target);
    if (record->published.selector.empty())
      target.selectorProblem =
          "no rollout controller has written the Rollout's status.selector, which an HPA needs";

    if (!target.replicas) target.problem = "the Rollout has no spec.replicas, so its /scale cannot be read";
    return;
  }
  const RolloutView view = viewRollout(cluster, record, replicaSetsOf(cluster, *record, Retired::LeftOut));
  target.loading = view.awaitsReferent;
  target.selector = view.autoscaledSelector();
  if (view.replicaSets.empty()) return;
  target.statusReplicas = rollout::autoscaledPods(view.snapshot);
  target.revisions = autoscaling::revisionsOf(view.snapshot);
  const std::optional<rollout::Weights>& weights = view.snapshot.status.weights;
  target.hasPreview = activeSet(view.snapshot) && !isPromoted(view.snapshot.status) &&
                      !isAborted(view.snapshot) && currentSet(view.snapshot) != activeSet(view.snapshot);
  target.midRelease = !isPromoted(view.snapshot.status) && !isAborted(view.snapshot);
  target.release = describeProgress(view.snapshot);
  target.weightsUnverified = weights && weights->unverified;
}

void readScalable(Target& target) {
  Cluster& cluster = target.site->cluster;
  const k8s::Discovered* kind =
      cluster.discovery.find({.group = target.name.group, .kind = target.name.kind});
  target.loading = kind == nullptr;
  if (!kind) return;
  if (!kind->resource || !kind->scalable) {
    target.problem = kind->resource ? "a " + target.name.kind + " has no /scale" : kind->problem;
    return;
  }
  target.resource = *kind->resource;
  Scalables& scalables = cluster.watchScalables(target.resource, target.name.kind);
  if (!scalables.objects.cache) return;
  Readiness readiness;
  readiness &= scalables.objects.cache->watcher();
  if (!admit(readiness, target)) return;
  const auto object = scalables.objects.store.find(target.key());
  if (!object) {
    target.problem = target.name.kind + " " + target.name.name + " does not exist";
    return;
  }
  target.scalables = &scalables;
  target.replicasManager = *object->replicasManager;
  target.hold = object->hold;
  const auto scale = scalables.scales.find(target.key());
  target.scaleIsStale = !scale || scale->meta.version < object->meta.version;
  if (!scale) return;
  target.version = scale->meta.version;
  target.replicas = scale->replicas;
  target.statusReplicas = scale->statusReplicas;
  parseSelector(scale->selector, target);
}

bool ownsReplicaSet(const Target& target, const std::string& name, const PodRecord& pod) {
  if (std::ranges::find(target.revisions, name, &autoscaling::Revision::name) != target.revisions.end())
    return true;
  const Cluster& cluster = target.site->cluster;
  if (const auto set = cluster.otherReplicaSets.store.find(target.name.ns, name))
    return set->owner->kind == target.name.kind && set->owner->name == target.name.name;
  if (const auto set = cluster.replicaSets.store.find(target.name.ns, name))
    return !target.isDeployment() && set->usable && *set->owner == target.name.name;
  // Its pods can be seen before it is. Both controllers name it after the workload and the hash.
  const std::string* hash = k8s::findLabel(*pod.labels, target.revisionLabel());
  return hash && name == target.name.name + "-" + *hash;
}

// A pod with no owner is given the benefit of the doubt.
bool isOwnedBy(const PodRecord& pod, const Target& target) {
  const auto& [kind, name] = *pod.owner;
  if (kind.empty() || (kind == target.name.kind && name == target.name.name)) return true;
  if (target.name.kind == "Rollout" || target.isDeployment())
    return kind == "ReplicaSet" && ownsReplicaSet(target, name, pod);
  // A custom workload may own its pods through anything, except kinds that are not scaled.
  return target.name.group != "apps" && kind != "Job" && kind != "DaemonSet";
}

}  // namespace

std::string_view Target::revisionLabel() const {
  return isDeployment() ? names::kDeploymentHashLabel : names::kHashLabel;
}

std::vector<Target> findTargets(Fleet& fleet, const AutoscalerRecord& autoscaler) {
  if (autoscaler.fault) return {};
  std::vector<Target> targets;
  targets.reserve(autoscaler.pools.size());
  for (const pools::Pool& pool : autoscaler.pools) {
    Target& target = targets.emplace_back(Target{.name = workloadOf(autoscaler, pool)});
    target.problem = fleet.refusal(pool.cluster, target.name.ns);
    if (!target.problem.empty()) continue;
    target.site = &fleet.site(pool.cluster, target.name.ns);
    if (autoscaler.targetsRollout()) {
      readRollout(autoscaler, target);
    } else {
      readScalable(target);
    }
    // Owners hardly change, so a watch that is merely interrupted does no harm.
    const auto showsFormerPods = [](const autoscaling::Metric& metric) {
      return metric.query && metric.isPerPod();
    };
    if (target.isDeployment() &&
        (autoscaler.selectsByOwner || std::ranges::any_of(autoscaler.policy.metrics, showsFormerPods))) {
      if (const Readiness owners = target.site->cluster.watchOtherReplicaSets(); !owners.synced)
        admit(owners, target);
    }
    admit(target.site->cluster.watchPods(), target);
    admit(target.site->cluster.watchOtherAutoscalers(), target);
    if (target.selectorProblem.empty())
      target.selectorProblem =
          target.selector.empty() ? "the target has no selector" : target.selector.problem();
  }
  return targets;
}

std::vector<const PodRecord*> podsOf(const Target& target, const AutoscalerRecord& autoscaler) {
  if (!target.isReadable() || !target.selectorProblem.empty()) return {};
  std::vector<const PodRecord*> pods =
      target.site->cluster.podsByLabel.select(target.name.ns, target.selector);
  if (autoscaler.selectsByOwner)
    std::erase_if(pods, [&](const PodRecord* pod) { return !isOwnedBy(*pod, target); });
  return pods;
}

bool hasRevision(const Target& target, std::string_view hash) {
  if (target.name.kind != "Rollout" && !target.isDeployment()) return hash.empty();
  const std::string name = fmt::format("{}-{}", target.name.name, hash);
  const Cluster& cluster = target.site->cluster;
  return cluster.replicaSets.store.find(target.name.ns, name) ||
         cluster.otherReplicaSets.store.find(target.name.ns, name);
}

k8s::Request rereadRequest(const Target& target) {
  return {.path = target.resource.object(target.key(), target.scalables ? "scale" : ""),
          .timeout = kScaleTimeout};
}

std::string absorbReread(const Target& target, const k8s::Response& response) {
  const bool read = target.scalables ? absorbScale(*target.scalables, response)
                                     : target.site->cluster.rollouts.absorb(response);
  return read ? "" : "cannot read its scale: " + response.problem();
}

k8s::Request scaleRequest(const Target& target, Count replicas) {
  k8s::Request request = guardedPatch(target.resource.object(target.key(), "scale"), target.version,
                                      {{"spec", {{"replicas", replicas}}}});
  request.timeout = kScaleTimeout;
  return request;
}

void absorbScale(const Target& target, const k8s::Response& response) {
  if (target.scalables) absorbScale(*target.scalables, response);
}

}  // namespace rollscale
