#include "cli/pin_wish.h"

#include <fmt/format.h>

#include "reconciler/records/overrides_decoder.h"
#include "simulator/scenario/dates.h"
#include "strategies/bounds/bounds.h"

namespace rollscale::cli {

PinWish readPinWish(const PinFlags& flags, Time now) {
  PinWish wish{.pin = {.minReplicas = flags.min, .maxReplicas = flags.max, .reason = flags.reason}};
  const Duration length = sim::parseSpan(flags.duration).value_or(Duration());
  if (length < std::chrono::seconds(1) || length > std::chrono::days(366)) {
    wish.faults["for"] =
        "takes a duration from 1s to 366d, such as 90m or 2h, not \"" + flags.duration + "\"";
  } else {
    wish.pin.until = std::chrono::ceil<std::chrono::seconds>(now + length);
  }
  if (!flags.min && !flags.max) wish.faults["min"] = "is required, unless there is a maximum";
  if (flags.max && flags.max < flags.min) wish.faults["max"] = "may not be below the minimum";
  if (flags.reason.size() > kLongestPinReason)
    wish.faults["reason"] = "is longer than the limit of 256 bytes";
  return wish;
}

Lines obstaclesToPin(const AutoscalerRecord& autoscaler, const bounds::Pin& pin) {
  Lines obstacles;
  if (autoscaler.status.conditions.empty())
    obstacles.emplace_back("no operator has acted on this Autoscaler yet");
  for (const StoredStatus::Condition& each : autoscaler.status.conditions) {
    if (*each.type == "Observing" || *each.reason == "ScalingDisabled" ||
        (*each.type == "AbleToScale" && !each.holds))
      obstacles.push_back(fmt::format("the pin does nothing while {} says {}; see rollscale explain {}",
                                      *each.type, *each.reason, autoscaler.meta.name));
  }
  if (autoscaler.metricsFrom)
    obstacles.push_back(fmt::format("the pin cannot pass the bounds of {} {}",
                                    k8s::enumName(autoscaler.metricsFrom->kind),
                                    autoscaler.metricsFrom->name));
  if (const Count most = bounds::limitsOf(autoscaler.pools).most; pin.minReplicas > most)
    obstacles.push_back(fmt::format("the pools hold at most {}", most));
  return obstacles;
}

}  // namespace rollscale::cli
