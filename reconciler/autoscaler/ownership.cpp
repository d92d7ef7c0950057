#include "reconciler/autoscaler/ownership.h"

#include "reconciler/names.h"

namespace rollscale {

Ownership ownershipOf(const AutoscalerRecord& autoscaler, const Observation& observation) {
  using enum Ownership::Mode;
  if (autoscaler.kind != AutoscalerRecord::Kind::Autoscaler) return {};
  if (const std::optional<Rival>& rival = observation.rival) {
    return {.mode = Observe,
            .reason = "OtherAutoscaler",
            .message = fmt::format("{} {} scales the same workload, so this only observes", rival->kind,
                                   rival->name),
            .otherAnswer = rival->desiredReplicas};
  }
  if (const auto& from = autoscaler.metricsFrom;
      from && from->state != AutoscalerRecord::MetricsFrom::State::Muted) {
    return {.mode = Observe, .reason = "NotMuted", .message = from->problem, .otherAnswer = from->hpaAnswer};
  }
  if (autoscaler.dryRun)
    return {.mode = Observe, .reason = "DryRun", .message = "spec.dryRun is set, so this only observes"};
  if (autoscaler.held || std::ranges::all_of(observation.scales, &ScaleObservation::held)) {
    return {.mode = Held,
            .reason = "Held",
            .message = fmt::format("the annotation {} stops all writes", names::kHoldAnnotation)};
  }
  return {};
}

}  // namespace rollscale
