#include "reconciler/autoscaler/borrowed_policy.h"

#include <fmt/core.h>

namespace rollscale {
namespace {

using MetricsFrom = AutoscalerRecord::MetricsFrom;
using Select = autoscaling::Rules::Select;

void borrow(const autoscaling::Policy& hpa, const KedaSettings& keda, AutoscalerRecord& autoscaler) {
  autoscaling::Policy& policy = autoscaler.policy;
  policy.metrics = hpa.metrics;
  // A muted HPA still enforces its bounds, so ours can only be narrower.
  const bounds::Limits limits{.least = hpa.minReplicas,
                              .most = hpa.maxReplicas,
                              .highestMinimum = keda.scaleOutPaused ? hpa.minReplicas : hpa.maxReplicas,
                              .lowestMaximum = keda.scaleInPaused ? hpa.maxReplicas : hpa.minReplicas};
  autoscaler.overrides.lender = limits;
  policy.minReplicas = std::clamp(policy.minReplicas, limits.least, limits.highestMinimum);
  policy.maxReplicas = std::clamp(policy.maxReplicas, limits.lowestMaximum, limits.most);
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
  const WorkloadName target = workloadOf(autoscaler, autoscaler.pools[0]);
  const auto lender = (from.kind == AutoscalerRecord::Kind::ScaledObject ? home.scaledObjects : home.hpas)
                          .store.find(target.ns, from.name);
  if (!lender) return "it does not exist";
  if (std::string problem = whyItCannotLend(*lender, target); !problem.empty()) return problem;
  const KedaSettings keda = lender->keda ? *lender->keda : KedaSettings{.hpaName = from.name, .muted = true};
  from.hpaName = keda.hpaName;
  if (!keda.pausedBy.empty()) {
    from.state = MetricsFrom::State::Paused;
    return "it is paused by the annotation " + keda.pausedBy;
  }
  const auto hpa = home.hpas.store.find(target.ns, keda.hpaName);
  if (!hpa) return "its HPA, " + keda.hpaName + ", does not exist";
  if (std::string problem = whyItCannotLend(*hpa, target); !problem.empty()) return problem;

  borrow(hpa->policy, keda, autoscaler);
  from.state = keda.muted && isMuted(hpa->policy) ? MetricsFrom::State::Muted : MetricsFrom::State::NotMuted;
  if (hpa->status.desiredReplicas > 0) from.hpaAnswer = hpa->status.desiredReplicas;
  return "it still scales the workload, so this only observes; to hand over, set its selectPolicy to "
         "Disabled in both directions";
}

}  // namespace

std::string whyItCannotLend(const AutoscalerRecord& lender, const WorkloadName& target) {
  if (lender.fault) return lender.fault->what();
  if (const WorkloadName theirs = workloadOf(lender, lender.pools[0]);
      !theirs.isOfKind(target) || theirs.name != target.name)
    return fmt::format("it scales {} {}, which is not this scaleTargetRef", theirs.kind, theirs.name);
  if (lender.keda && lender.keda->idleReplicas != 0)
    return "its idleReplicaCount is not 0, so KEDA and rollscale would undo each other";
  return lender.policy.minReplicas == 0
             ? "its minReplicas is 0, and once it is muted nothing would wake the workload"
             : "";
}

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
