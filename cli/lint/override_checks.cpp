#include "cli/lint/override_checks.h"

#include <fmt/core.h>

#include "reconciler/names.h"

namespace rollscale::cli {

void checkOverrides(const Declared& autoscaler, const AutoscalerRecord& record, Findings& findings) {
  for (const IgnoredSetting& setting : record.ignored) findings.refusal(autoscaler, setting.error);
  checkHold(autoscaler, findings);
  const k8s::Field spec = autoscaler.fields["spec"];
  const auto checkFloor = [&](const k8s::Field& floor, const std::string& subject, std::string remedy) {
    if (floor.integer() <= record.policy.maxReplicas) return;
    findings.warning(autoscaler, floor,
                     fmt::format("{}: {} asks for {}, but maxReplicas holds it to {}", autoscaler.title(),
                                 subject, floor.text(), record.policy.maxReplicas),
                     std::move(remedy));
  };
  checkFloor(spec["fallback"]["replicas"], "its fallback", "raise maxReplicas");
  for (const k8s::Field& schedule : spec["schedules"].items()) {
    if (!schedule["maxReplicas"])
      checkFloor(schedule["minReplicas"], "schedule " + schedule["name"].text(),
                 "give the schedule a maxReplicas of its own");
  }
}

void checkHold(const Declared& object, Findings& findings) {
  if (const WriteHold hold(object.fields); hold.isUnclear()) {
    findings.mistake(object, object.fields["metadata"]["annotations"][names::kHoldAnnotation],
                     object.title() + " has " + hold.describe(), "write true, false or a time");
  }
}

}  // namespace rollscale::cli
