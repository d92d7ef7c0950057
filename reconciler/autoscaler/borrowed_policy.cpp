#include "reconciler/autoscaler/borrowed_policy.h"

#include <fmt/core.h>

namespace rollscale {
namespace {

using MetricsFrom = AutoscalerRecord::MetricsFrom;
using Select = autoscaling::Rules::Select;

void borrow(const autoscaling::Policy& hpa, const KedaSettings& keda, autoscaling::Policy& policy) {
  policy.metrics = hpa.metrics;
  // A muted HPA still enforces its bounds, so ours can only be narrower. 0 is KEDA's to write.
  const Count least = std::max<Count>(hpa.minReplicas, 1);
  policy.minReplicas = keda.scaleOutPaused ? least : std::clamp(policy.minReplicas, least, hpa.maxReplicas);
  policy.maxReplicas = keda.scaleInPaused
                           ? hpa.maxReplicas
                           : std::clamp(policy.maxReplicas, policy.minReplicas, hpa.maxReplicas);
  if (!policy.behavior && hpa.behavior) {
    autoscaling::Behavior& behavior = policy.behavior.emplace(*hpa.behavior);
    for (autoscaling::Rules* rules : {&behavior.up, &behavior.down}) {
      if (rules->select == Select::Disabled) rules->select = Select::Max;
    }
  }
  if (!keda.scaleInPaused && !keda.scaleOutPaused) return;
  if (!policy.behavior) policy.behavior.emplace();
  if (keda.scaleInPaused) policy.behavior->down.select = Select::Disabled;
  if (keda.scaleOutPaused) policy.behavior->up.select = Select::Disabled;
}

// Returns why it is not to be had or not muted.
std::string lookUp(Cluster& home, AutoscalerRecord& autoscaler, MetricsFrom& from) {
  if (const Readiness caches = home.watchOtherAutoscalers(); !caches.synced)
    return caches.problem.empty() ? "it has not been read yet" : caches.problem;
  KedaSettings keda{.hpaName = from.name};
  if (from.kind == AutoscalerRecord::Kind::ScaledObject) {
    const auto scaledObject = home.scaledObjects.store.find(*autoscaler.meta.ns, from.name);
    if (!scaledObject) return "it does not exist";
    if (scaledObject->fault) return scaledObject->fault->what();
    keda = *scaledObject->keda;
  }
  from.hpaName = keda.hpaName;
  if (!keda.pausedBy.empty()) {
    from.state = MetricsFrom::State::Paused;
    return "it is paused by the annotation " + keda.pausedBy;
  }
  if (keda.idleReplicas != 0)
    return "its idleReplicaCount is not 0, so KEDA and rollscale would undo each other";
  const auto hpa = home.hpas.store.find(*autoscaler.meta.ns, keda.hpaName);
  if (!hpa)
    return keda.hpaName == from.name ? "it does not exist" : "its HPA, " + keda.hpaName + ", does not exist";
  if (hpa->fault) return hpa->fault->what();
  const WorkloadName ours = workloadOf(autoscaler, autoscaler.pools[0]);
  if (const WorkloadName theirs = workloadOf(*hpa, hpa->pools[0]);
      !theirs.isOfKind(ours) || theirs.name != ours.name)
    return fmt::format("it scales {} {}, which is not this scaleTargetRef", theirs.kind, theirs.name);

  borrow(hpa->policy, keda, autoscaler.policy);
  from.state = isMuted(hpa->policy) ? MetricsFrom::State::Muted : MetricsFrom::State::NotMuted;
  if (hpa->status.desiredReplicas > 0) from.hpaAnswer = hpa->status.desiredReplicas;
  return "it still scales the workload, so this only observes; to hand over, set its selectPolicy to "
         "Disabled in both directions";
}

}  // namespace

bool isMuted(const autoscaling::Policy& hpa) {
  return hpa.behavior && hpa.behavior->up.select == Select::Disabled &&
         hpa.behavior->down.select == Select::Disabled;
}

AutoscalerPointer withBorrowedPolicy(Cluster& home, AutoscalerPointer autoscaler) {
  if (!autoscaler->metricsFrom || autoscaler->fault) return autoscaler;
  auto whole = std::make_shared<AutoscalerRecord>(*autoscaler);
  MetricsFrom from = *autoscaler->metricsFrom;
  const std::string problem = lookUp(home, *whole, from);
  if (from.state != MetricsFrom::State::Muted)
    from.problem = fmt::format("{} {}: {}", k8s::enumName(from.kind), from.name, problem);
  whole->metricsFrom = std::make_shared<const MetricsFrom>(std::move(from));
  return whole;
}

}  // namespace rollscale
