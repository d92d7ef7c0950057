#include "reconciler/autoscaler/ownership.h"

namespace rollscale {

Ownership ownershipOf(const AutoscalerRecord& autoscaler, const Observation& observation, Time now) {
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
  const auto isHeld = [&](const ScaleObservation& scale) { return scale.hold.isOn(now); };
  if (autoscaler.hold.isOn(now) || std::ranges::all_of(observation.scales, isHeld)) {
    const WriteHold& hold = autoscaler.hold.isOn(now) ? autoscaler.hold : observation.scales[0].hold;
    return {.mode = Held, .reason = "Held", .message = "all writes are stopped by " + hold.describe()};
  }
  return {};
}

}  // namespace rollscale
