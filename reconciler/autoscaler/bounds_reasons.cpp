#include "reconciler/autoscaler/bounds_reasons.h"

#include <fmt/core.h>

#include "k8sclient/objects/timestamp.h"

namespace rollscale {
namespace {

using bounds::Origin;

std::string scheduleNamed(const Reasoning& reasoning, std::size_t index) {
  return "schedule " + reasoning.autoscaler->overrides.schedules.at(index).name;
}

std::string overrideBehind(const Reasoning& reasoning, const bounds::Bound& bound) {
  if (bound.origin == Origin::Schedule) return scheduleNamed(reasoning, bound.schedule);
  if (bound.origin == Origin::Pin) return "pin";
  return bound.origin == Origin::Fallback ? "fallback" : "";
}

std::string reasonFor(const bounds::Pin& pin) {
  return pin.reason.empty() ? "" : " (" + pin.reason + ")";
}

std::string describeBound(const Reasoning& reasoning, std::string_view field, const bounds::Bound& bound) {
  const Count replicas = bound.replicas;
  switch (bound.origin) {
    case Origin::Spec: return fmt::format("{} is {}", field, replicas);
    case Origin::Pools: return fmt::format("the pools' bounds make {} {}", field, replicas);
    case Origin::Lender: return fmt::format("the muted HPA keeps {} at {}", field, replicas);
    case Origin::Schedule:
      return fmt::format("{} sets {} to {}", scheduleNamed(reasoning, bound.schedule), field, replicas);
    case Origin::Pin:
      return fmt::format("a pin sets {} to {}{}", field, replicas,
                         reasonFor(*reasoning.autoscaler->overrides.pin));
    case Origin::Fallback:
      return fmt::format("a metric keeps failing, so the fallback sets {} to {}", field, replicas);
    case Origin::Idleness: return "there has been no demand for idleAfter, so it sleeps";
    case Origin::Demand: return fmt::format("there is demand, which needs at least {}", replicas);
    case Origin::RecentDemand:
      return fmt::format("it sleeps at {} unless there is demand",
                         k8s::formatTime(*reasoning.bounds.sleepsAt));
    case Origin::Release: return "a release is under way, which needs a pod";
    case Origin::Blindness:
      return "it does not sleep while some of its load cannot be seen, or its checkpoint cannot be written";
    case Origin::ScaleDownDisabled: return "it does not sleep while scaleDown is disabled";
    case Origin::NothingToWakeIt:
      return "it does not sleep, because no metric or schedule is sure to wake it";
  }
  return {};
}

std::string describeChange(const Reasoning& reasoning, const bounds::Change& change) {
  if (change.kind == bounds::Change::Kind::PinExpires) return "the pin expires";
  return scheduleNamed(reasoning, change.schedule) +
         (change.kind == bounds::Change::Kind::ScheduleStarts ? " starts" : " ends");
}

}  // namespace

std::string describe(const bounds::Pin& pin) {
  std::string range = pin.minReplicas ? fmt::format("at least {}", *pin.minReplicas) : "";
  if (pin.maxReplicas) range += fmt::format("{}at most {}", range.empty() ? "" : " and ", *pin.maxReplicas);
  return fmt::format("it is pinned to {} until {}{}", range, k8s::formatTime(pin.until), reasonFor(pin));
}

std::string describeMinimum(const Reasoning& reasoning) {
  return describeBound(reasoning, "minReplicas", reasoning.bounds.minimum);
}

std::string describeMaximum(const Reasoning& reasoning) {
  return describeBound(reasoning, "maxReplicas", reasoning.bounds.maximum);
}

BoundsStatus boundsStatusOf(const Reasoning& reasoning) {
  const bounds::Bounds& bounds = reasoning.bounds;
  BoundsStatus status{.minimum = bounds.minimum.replicas, .maximum = bounds.maximum.replicas};
  std::string setBy = overrideBehind(reasoning, bounds.askedMinimum);
  if (const std::string other = overrideBehind(reasoning, bounds.askedMaximum);
      !other.empty() && other != setBy)
    setBy += (setBy.empty() ? "" : " and ") + other;
  if (!setBy.empty()) status.setBy = k8s::Symbol(std::move(setBy));
  if (bounds.next) {
    status.nextChange = k8s::Symbol(describeChange(reasoning, *bounds.next));
    status.nextChangeTime = std::chrono::floor<std::chrono::seconds>(bounds.next->at);
  }
  return status;
}

void appendBoundsConditions(const Reasoning& reasoning, std::vector<AutoscalerCondition>& conditions) {
  const auto add = [&](const char* type, const char* reason, std::string message) {
    conditions.push_back({.type = type, .holds = true, .reason = reason, .message = std::move(message)});
  };
  const bounds::Bounds& bounds = reasoning.bounds;
  const bounds::Overrides& overrides = reasoning.autoscaler->overrides;
  std::string schedules;
  for (const bounds::Change& end : bounds.schedulesOn)
    schedules += (schedules.empty() ? "" : "; ") + scheduleNamed(reasoning, end.schedule) + " is on";
  if (!schedules.empty()) add("Scheduled", "ScheduleOn", std::move(schedules));
  if (bounds.pinned) add("Pinned", "Annotated", describe(*overrides.pin));
  if (bounds.fallsBackSince) {
    add("FallingBack", "MetricFailing",
        fmt::format("a metric has failed since {}, so the fallback asks for at least {}",
                    k8s::formatTime(*bounds.fallsBackSince), overrides.fallback->replicas));
  }
  const autoscaling::Decision& decision = reasoning.allocation.decision;
  if (reasoning.asleep && (decision.current == 0 || decision.desired == 0))
    add("Asleep", "NoDemand", "demand, a schedule, a pin or a release will wake it");
}

bool isBoundsCondition(const AutoscalerCondition& condition) {
  const std::string& type = condition.type;
  return type == "Scheduled" || type == "Pinned" || type == "FallingBack" || type == "Asleep";
}

std::string describe(const BoundsStatus& bounds) {
  return fmt::format("{} to {}{}{}", bounds.minimum, bounds.maximum, bounds.setBy->empty() ? "" : ", by ",
                     *bounds.setBy);
}

bool isOverrideNews(const BoundsStatus& before, const BoundsStatus& after) {
  return before.setBy != after.setBy ||
         (!after.setBy->empty() && (before.minimum != after.minimum || before.maximum != after.maximum));
}

}  // namespace rollscale
