#include <fmt/format.h>

#include "cli/find_autoscaler.h"
#include "cli/pin_wish.h"
#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/autoscaler/pin_request.h"

namespace rollscale::cli {

void pin(const CommonFlags& common, const PinFlags& flags) {
  const auto [wanted, faults] =
      readPinWish(flags, std::chrono::floor<Duration>(std::chrono::system_clock::now()));
  if (!faults.empty()) throw k8s::InputError("--" + faults.begin()->first + " " + faults.begin()->second);
  Session session(common);
  const AutoscalerRecord autoscaler = findAutoscaler(session, common, flags.name);
  session.call(pinRequest(autoscaler.meta.key(), wanted));
  printLines({fmt::format("Autoscaler {}: {}", autoscaler.meta.key().text(), rollscale::describe(wanted))});
  for (const std::string& obstacle : obstaclesToPin(autoscaler, wanted)) printNote(obstacle);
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
