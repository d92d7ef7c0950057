#include <fmt/format.h>

#include "cli/find_autoscaler.h"
#include "cli/output.h"
#include "k8sclient/objects/timestamp.h"
#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/autoscaler/pin_request.h"
#include "reconciler/records/overrides_decoder.h"
#include "simulator/scenario/dates.h"

namespace rollscale::cli {
namespace {

bounds::Pin pinFrom(const PinFlags& flags, Time now) {
  const std::optional<Duration> length = sim::parseSpan(flags.duration);
  if (!length || *length < std::chrono::seconds(1) || *length > std::chrono::days(366))
    throw k8s::InputError("--for takes a duration from 1s to 366d, such as 90m or 2h, not \"" +
                          flags.duration + "\"");
  if (!flags.min && !flags.max) throw k8s::InputError("give --min, --max or both");
  if (flags.max && flags.max < flags.min) throw k8s::InputError("--max may not be below --min");
  if (flags.reason.size() > kLongestPinReason)
    throw k8s::InputError("--reason is longer than the limit of 256 bytes");
  return {.minReplicas = flags.min,
          .maxReplicas = flags.max,
          .until = std::chrono::ceil<std::chrono::seconds>(now + *length),
          .reason = flags.reason};
}

// Someone who pins in an incident must hear of it if nothing will happen.
void warnOfObstacles(const AutoscalerRecord& autoscaler, const bounds::Pin& pin) {
  if (autoscaler.status.conditions.empty()) printNote("no operator has acted on this Autoscaler yet");
  for (const StoredStatus::Condition& each : autoscaler.status.conditions) {
    if (*each.type == "Observing" || *each.reason == "ScalingDisabled" ||
        (*each.type == "AbleToScale" && !each.holds))
      printNote(fmt::format("the pin does nothing while {} says {}; see rollscale explain {}", *each.type,
                            *each.reason, autoscaler.meta.name));
  }
  if (autoscaler.metricsFrom)
    printNote(fmt::format("the pin cannot pass the bounds of {} {}",
                          k8s::enumName(autoscaler.metricsFrom->kind), autoscaler.metricsFrom->name));
  if (const Count most = bounds::limitsOf(autoscaler.pools).most; pin.minReplicas > most)
    printNote(fmt::format("the pools hold at most {}", most));
}

}  // namespace

void pin(const CommonFlags& common, const PinFlags& flags) {
  const bounds::Pin wanted = pinFrom(flags, std::chrono::floor<Duration>(std::chrono::system_clock::now()));
  Session session(common);
  const AutoscalerRecord autoscaler = findAutoscaler(session, common, flags.name);
  session.call(pinRequest(autoscaler.meta.key(), wanted));
  printLines({fmt::format("Autoscaler {}: {}", autoscaler.meta.key().text(), describe(wanted))});
  warnOfObstacles(autoscaler, wanted);
}

void unpin(const CommonFlags& common, const std::string& name) {
  Session session(common);
  const AutoscalerRecord autoscaler = findAutoscaler(session, common, name);
  session.call(pinRequest(autoscaler.meta.key(), std::nullopt));
  const std::optional<bounds::Pin>& former = autoscaler.overrides.pin;
  printLines(
      {fmt::format("Autoscaler {}: {}", autoscaler.meta.key().text(),
                   former && former->until > session.loop.now() ? "it is unpinned" : "it was not pinned")});
}

}  // namespace rollscale::cli
