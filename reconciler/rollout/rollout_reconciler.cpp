#include "reconciler/rollout/rollout_reconciler.h"

#include "reconciler/names.h"

namespace rollscale {
namespace {

// Enough to keep every connection busy, and few enough that a read is still fresh when its write goes out.
constexpr k8s::JobLimits kPasses{.recent = 32, .perNamespace = 16, .total = 144};
constexpr Duration kStatusRetry = std::chrono::seconds(2);

std::vector<WorkloadName> dependenciesOf(const RolloutRecord& record) {
  std::vector<WorkloadName> names;
  for (const std::string& service : {record.spec.servingService, record.spec.candidateService}) {
    if (!service.empty()) names.push_back({.ns = *record.meta.ns, .kind = "Service", .name = service});
  }
  if (const auto& reference = record.workloadRef) {
    names.push_back({.ns = *record.meta.ns, .kind = reference->kind, .name = reference->name});
  }
  return names;
}

}  // namespace

RolloutReconciler::RolloutReconciler(Cluster& cluster, Executor& executor, const Options& options)
    : cluster_(cluster),
      executor_(executor),
      options_(options),
      context_{.cluster = cluster,
               .options = options,
               .onStatusReply = [this](const auto& key, const auto& reply) { onStatusReply(key, reply); }},
      rolloutsByDependency_(cluster.rollouts.store, dependenciesOf),
      statusRetries_(cluster.clock),
      queue_(cluster.clock, "Rollout", kPasses,
             [this](const k8s::Key& key, k8s::WorkQueue::Finish finish) { begin(key, std::move(finish)); }) {
  const auto onDependency = [this](const WorkloadName& name) {
    for (const RolloutRecord* record :
         rolloutsByDependency_.at({.ns = name.ns, .kind = name.kind, .name = name.name})) {
      queue_.add(record->meta.key());
    }
  };
  cluster.rollouts.store.observe([this](const auto* before, const auto* after) { onRollout(before, after); });
  cluster.replicaSets.store.observe(
      [this](const auto* before, const auto* after) { onReplicaSet(*(after ? after : before)); });
  cluster.services.store.observe([onDependency](const auto* before, const auto* after) {
    const k8s::Meta& meta = (after ? after : before)->meta;
    onDependency({.ns = *meta.ns, .kind = "Service", .name = meta.name});
  });
  cluster.listen({.onLearned = [this] { reconcileAll(); },
                  .onWorkload =
                      [onDependency](const WorkloadName& name, bool specChanged) {
                        if (specChanged) onDependency(name);
                      }});
  cluster.watchRollouts();
}

void RolloutReconciler::reconcileAll() {
  for (const auto& record : cluster_.rollouts.store.all()) queue_.add(record->meta.key());
}

void RolloutReconciler::onRollout(const RolloutRecord* before, const RolloutRecord* after) {
  const k8s::Key key = (after ? after : before)->meta.key();
  if (before && after && before->spec.replicas != after->spec.replicas && options_.leading()) {
    states_[key].scaledAt = cluster_.clock.uptime();
  }
  queue_.add(key);
}

void RolloutReconciler::onReplicaSet(const ReplicaSetRecord& set) {
  if (!set.owner->empty()) {
    const k8s::Key owner{.ns = *set.meta.ns, .name = *set.owner};
    if (const auto state = states_.find(owner);
        state != states_.end() && *set.replicasManager == names::kFieldManager)
      state->second.ledger.confirm(set.meta.name, set.size);
    queue_.add(owner);
    return;
  }
  for (const auto& record : cluster_.rollouts.store.in(*set.meta.ns)) {
    if (record->selector.matches(*set.labels)) queue_.add(record->meta.key());
  }
}

void RolloutReconciler::onStatusReply(const k8s::Key& key, const k8s::Response& reply) {
  const auto again = [this, key] {
    states_[key].statusInFlight = false;
    queue_.add(key);
  };
  if (cluster_.rollouts.absorb(reply)) {
    again();
    return;
  }
  const bool raced = reply.conflict() || reply.notFound();
  if (!raced) k8s::logWarning("Rollout {}: cannot write status: {}", key.text(), reply.problem());
  statusRetries_.after(raced ? kStatusRetry / 40 : kStatusRetry, again);
}

void RolloutReconciler::begin(const k8s::Key& key, k8s::WorkQueue::Finish finish) {
  const auto record = cluster_.rollouts.store.find(key);
  if (!record) states_.erase(key);
  if (record && options_.leading() && cluster_.watchRollouts().synced) {
    executor_.run(passOver(record, states_[key], context_), std::move(finish));
  } else {
    finish(k8s::Done{});
  }
}

}  // namespace rollscale
