#include "reconciler/autoscaler/reasons.h"

#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/autoscaler/forecast_reasons.h"
#include "reconciler/names.h"
#include "reconciler/records/api_enums.h"

namespace rollscale {
namespace {

using autoscaling::Decision;
using autoscaling::Limit;
using autoscaling::Verdict;

std::string_view describeHold(autoscaling::Hold hold) {
  switch (hold) {
    case autoscaling::Hold::TrafficSettling:
      return "nothing shrinks until samples show where the traffic has moved";
    case autoscaling::Hold::WeightsUnverified:
      return "nothing shrinks until the router's weights are verified";
    case autoscaling::Hold::PodsUnready:
      return "nothing shrinks while a quarter of the pods are unready or unmeasured";
    case autoscaling::Hold::CacheBehind: return "nothing shrinks while a cache is being listed again";
  }
  return {};
}

std::string describeLimit(const Reasoning& reasoning) {
  const autoscaling::Normalized& normalized = reasoning.allocation.decision.normalized;
  if (normalized.limit == Limit::DesiredWithinRange) return {};
  if (normalized.limit == Limit::TooManyReplicas) return describeMaximum(reasoning);
  if (normalized.limit == Limit::TooFewReplicas) return describeMinimum(reasoning);
  const std::string_view direction = normalized.limit == Limit::ScaleUpLimit ? "scaleUp" : "scaleDown";
  if (!reasoning.autoscaler->policy.behavior)
    return fmt::format("one pass may at most double the count or reach 4, so {}", normalized.replicas);
  if (!normalized.rate) return fmt::format("{} is disabled", direction);
  return fmt::format("the {} policy of {}{} per {}s allows {}", direction, normalized.rate->value,
                     normalized.rate->unit == autoscaling::Rate::Unit::Pods ? " pods" : "%",
                     normalized.rate->period.count() / 1000, normalized.replicas);
}

bool isHeldFromBelow(const autoscaling::Policy& policy, const Decision& decision) {
  return policy.behavior && decision.wanted >= decision.current;
}

std::string describeWindow(const autoscaling::Policy& policy, const Decision& decision) {
  if (decision.hold) return std::string(describeHold(*decision.hold));
  if (decision.normalized.stabilized == decision.wanted) return {};
  const bool up = isHeldFromBelow(policy, decision);
  const autoscaling::Behavior behavior = policy.behavior.value_or(autoscaling::Behavior{});
  return fmt::format("the {}s scale-{} window holds it at {}",
                     (up ? behavior.up : behavior.down).window.count() / 1000, up ? "up" : "down",
                     decision.normalized.stabilized);
}

std::string formatRatio(const autoscaling::Metric& metric, double ratio) {
  return formatLevel(metric, std::llround(std::clamp(ratio * autoscaling::real(metric.target), 0.0, 9e18)));
}

// During a release the blend of all pods explains nothing, so each revision is named.
std::string describeProposal(const autoscaling::Metric& metric, const autoscaling::Proposal& proposal,
                             const Decision& decision, const std::string& raise) {
  std::string levels;
  for (const autoscaling::RevisionLoad& revision : proposal.revisions) {
    if (!revision.counted || revision.pods == 0 || revision.name.empty()) continue;
    levels += fmt::format("{}{} on {}", levels.empty() ? "" : " and ", formatLevel(metric, revision.level),
                          revision.name);
  }
  std::string_view purpose;
  if (proposal.basis == autoscaling::Basis::WholeLoad)
    purpose = " so that one revision could carry all the traffic";
  if (proposal.basis == autoscaling::Basis::TrialLimit)
    purpose = ", the most that a new revision may ask until more pods are seen to help it";
  if (proposal.basis == autoscaling::Basis::WarmingUp) purpose = " once young pods' warm-up is left out";
  if (proposal.basis == autoscaling::Basis::Climbing)
    purpose = " because it is climbing, and its window lags";
  if (proposal.basis == autoscaling::Basis::WindowFilling)
    purpose = " while its window still shows other pods";
  if (proposal.basis == autoscaling::Basis::PodsUnready)
    purpose = " because a quarter or more of the pods are unready or unmeasured";
  if (levels.empty()) levels = formatLevel(metric, proposal.level);
  // The HPA multiplies by the pods that it finds, which in a release are more than the count.
  if (proposal.basis == autoscaling::Basis::Ratio && proposal.multiplier != decision.current &&
      (metric.isPerPod() || metric.type == autoscaling::TargetType::Value) && decision.current > 0)
    levels += proposal.cautiousRatio
                  ? fmt::format(" on {} of {} pods", proposal.measured.pods, proposal.multiplier)
                  : fmt::format(" across {} pod{}", proposal.multiplier, proposal.multiplier == 1 ? "" : "s");
  if (proposal.supposedRatio) {
    levels += fmt::format(", or an estimated {} on its own count of {},",
                          formatRatio(metric, *proposal.supposedRatio), decision.current);
  }
  return fmt::format("{} is {} against a target of {}, which asks for {}{}{}", describeMetric(metric), levels,
                     formatLevel(metric, metric.target),
                     raise.empty() ? decision.proposed : proposal.replicas, purpose, raise);
}

std::string describeVerdict(const Reasoning& reasoning) {
  const autoscaling::Policy& policy = reasoning.autoscaler->policy;
  const Decision& decision = reasoning.allocation.decision;
  switch (decision.verdict) {
    case Verdict::Disabled:
      return reasoning.autoscaler->metricsFrom &&
                     reasoning.autoscaler->metricsFrom->kind == AutoscalerRecord::Kind::ScaledObject
                 ? "the target is at 0 replicas, and only KEDA wakes it"
                 : "someone else has set the target to 0 replicas, which turns autoscaling off";
    case Verdict::Asleep: return "it sleeps, because there is no demand";
    case Verdict::AboveMaximum: return describeMaximum(reasoning);
    case Verdict::BelowMinimum: return describeMinimum(reasoning);
    case Verdict::AmbiguousSelector: return "another autoscaler selects the same pods";
    case Verdict::InvalidSelector:
      return std::ranges::max(reasoning.observation.members, {},
                              [](const auto& member) { return member.workload.selectorProblem.size(); })
          .workload.selectorProblem;
    case Verdict::Thresholds: break;
    case Verdict::MetricsFailed:
      return describeMetric(policy.metrics.at(decision.decisive)) +
             " failed: " + decision.proposals.at(decision.decisive).failure;
    case Verdict::Metrics:
      return describeProposal(policy.metrics.at(decision.decisive), decision.proposals.at(decision.decisive),
                              decision, describeRaise(reasoning));
  }
  std::string text;
  for (std::size_t pool = 0; pool < reasoning.observation.members.size(); ++pool) {
    const pools::Cause cause = reasoning.allocation.steps[pool].cause;
    if (cause == pools::Cause::WithinThresholds) continue;
    text += fmt::format("{}pool {}: {}", text.empty() ? "" : "; ", reasoning.autoscaler->pools[pool].name,
                        describe(cause));
  }
  return text.empty() ? std::string(describe(pools::Cause::WithinThresholds)) : text;
}

std::optional<AutoscalerCondition> activeCondition(const Reasoning& reasoning) {
  const Decision& decision = reasoning.allocation.decision;
  AutoscalerCondition condition{.type = "ScalingActive", .message = describeVerdict(reasoning)};
  switch (decision.verdict) {
    case Verdict::AboveMaximum:
    case Verdict::BelowMinimum: return std::nullopt;
    case Verdict::Disabled: condition.reason = "ScalingDisabled"; break;
    case Verdict::InvalidSelector: condition.reason = "InvalidSelector"; break;
    case Verdict::AmbiguousSelector: condition.reason = "AmbiguousSelector"; break;
    case Verdict::MetricsFailed:
      condition.reason =
          fmt::format("FailedGet{}Metric",
                      k8s::enumName(reasoning.autoscaler->policy.metrics.at(decision.decisive).source));
      break;
    case Verdict::Thresholds:
      condition.holds =
          decision.proposals.at(0).failure.empty() || !reasoning.autoscaler->simulatedCpu.empty();
      condition.reason = condition.holds ? "ValidMetricFound" : "FailedGetResourceMetric";
      if (!condition.holds) condition.message = "cpu failed: " + decision.proposals.at(0).failure;
      break;
    case Verdict::Asleep:
    case Verdict::Metrics:
      condition.holds = true;
      condition.reason = "ValidMetricFound";
      break;
  }
  return condition;
}

void appendInvalidSettings(const Reasoning& reasoning, std::vector<AutoscalerCondition>& conditions) {
  AutoscalerCondition invalid{.type = "InvalidSetting", .holds = true};
  const auto add = [&](const std::string& reason, const std::string& message) {
    if (invalid.reason.empty()) invalid.reason = reason;
    invalid.message += (invalid.message.empty() ? "" : "; ") + message;
  };
  for (const IgnoredSetting& setting : reasoning.autoscaler->ignored)
    add(setting.reason, std::string("it is ignoring ") + setting.error.what());
  if (const WriteHold& hold = reasoning.autoscaler->hold; hold.isUnclear())
    add("InvalidHold", "it has " + hold.describe());
  for (const ScaleObservation& scale : reasoning.observation.scales) {
    if (scale.hold.isUnclear()) add("InvalidHold", "its target has " + scale.hold.describe());
  }
  if (!invalid.reason.empty()) conditions.push_back(std::move(invalid));
}

void appendOwnConditions(const Reasoning& reasoning, std::vector<AutoscalerCondition>& conditions) {
  const auto add = [&](std::string type, std::string reason, std::string message) {
    conditions.push_back(
        {.type = std::move(type), .holds = true, .reason = std::move(reason), .message = std::move(message)});
  };
  if (const Ownership& ownership = reasoning.ownership; ownership.mode != Ownership::Mode::Act)
    add("Observing", ownership.reason,
        ownership.message +
            (reasoning.actualReplicas ? "; its count is an estimate of where it would be by now" : ""));
  const auto& proposals = reasoning.allocation.decision.proposals;
  if (const auto stuck = std::ranges::find_if(
          proposals, [](const auto& each) { return !each.unresponsiveRevision.empty(); });
      stuck != proposals.end()) {
    add("RevisionUnresponsive", "MorePodsDoNotHelp",
        fmt::format(
            "ReplicaSet {} stays over target however many pods it has, so the count no longer grows for it",
            stuck->unresponsiveRevision));
  }
  std::string lost;
  for (std::size_t pool = 0; pool < reasoning.observation.scales.size(); ++pool) {
    if (reasoning.observation.members[pool].reachable) continue;
    lost += fmt::format("{}pool {}: {}", lost.empty() ? "" : "; ", reasoning.autoscaler->pools[pool].name,
                        reasoning.observation.scales[pool].problem);
  }
  if (!lost.empty()) add("PoolUnreachable", "FailedGetScale", lost);
  if (!reasoning.autoscaler->simulatedCpu.empty()) {
    add("SimulatedLoad", "Annotated",
        fmt::format("the annotation {} stands in for measured CPU", names::kSimulatedCpuAnnotation));
  }
  if (reasoning.forecast)
    conditions.push_back(forecastCondition(*reasoning.forecast, reasoning.autoscaler->forecast));
  appendInvalidSettings(reasoning, conditions);
  if (!reasoning.contestedBy.empty()) {
    add("Contested", "ReplicasOverwritten",
        reasoning.contestedBy + " keeps resetting spec.replicas; make it ignore that field");
  }
}

}  // namespace

bool isTrouble(const AutoscalerCondition& condition) {
  const std::string& type = condition.type;
  if (condition.holds)
    return type == "RevisionUnresponsive" || type == "Contested" || type == "PoolUnreachable" ||
           type == "CheckpointFailed" || type == "InvalidSetting";
  return type != "ScalingLimited" && type != "Forecasting" && condition.reason != "ScalingDisabled";
}

std::string describeMetric(const autoscaling::Metric& metric) {
  switch (metric.source) {
    case autoscaling::Source::Resource: return metric.name;
    case autoscaling::Source::ContainerResource: return metric.name + " of container " + metric.container;
    case autoscaling::Source::Pods: return "pod metric " + metric.name;
    case autoscaling::Source::Object:
      return fmt::format("{} of {} {}", metric.name, metric.object.kind, metric.object.name);
    case autoscaling::Source::External: return "external metric " + metric.name;
    case autoscaling::Source::Prometheus: return "the query of " + metric.name;
  }
  return {};
}

std::string formatAmount(const autoscaling::Metric& metric, std::int64_t milli) {
  constexpr double kMebibyte = 1024.0 * 1024 * 1000;
  const auto amount = static_cast<double>(milli);
  if (metric.isMemory() && amount >= kMebibyte) return fmt::format("{:.0f}Mi", amount / kMebibyte);
  return metric.isResource() ? k8s::formatQuantity(milli) : fmt::format("{:.12g}", amount / 1000);
}

std::string formatLevel(const autoscaling::Metric& metric, std::int64_t level) {
  return metric.type == autoscaling::TargetType::Utilization ? fmt::format("{}%", level)
                                                             : formatAmount(metric, level);
}

std::string describeBand(const autoscaling::Policy& policy, const autoscaling::Metric& metric) {
  const autoscaling::Tolerance band = toleranceOf(policy);
  return formatRatio(metric, band.low) + " to " + formatRatio(metric, band.high);
}

std::string_view describe(pools::Cause cause) {
  switch (cause) {
    case pools::Cause::Share: return "its share of the total";
    case pools::Cause::AwaitingReceiver: return "it keeps its pods until those that replace them are ready";
    case pools::Cause::Unreachable: return "it cannot be reached";
    case pools::Cause::Held: return "it is on hold";
    case pools::Cause::Bounds: return "it is brought inside its bounds";
    case pools::Cause::AboveThreshold: return "CPU is above cpuMax";
    case pools::Cause::BelowThreshold: return "CPU is below cpuMin";
    case pools::Cause::Burst: return "a full pool bursts into it";
    case pools::Cause::Full: return "CPU is above cpuMax, but it is full";
    case pools::Cause::WouldOverload:
      return "shrinking would put it, or a pool that bursts into it, over cpuMax";
    case pools::Cause::WithinThresholds: return "no threshold calls for a step";
    case pools::Cause::Settling: return "it waits for a sample that shows the last step";
  }
  return {};
}

std::string describeHindrance(const Reasoning& reasoning) {
  const Decision& decision = reasoning.allocation.decision;
  if (decision.verdict != Verdict::Metrics) return {};
  const std::string window = describeWindow(reasoning.autoscaler->policy, decision);
  const std::string limit = describeLimit(reasoning);
  return window + (window.empty() || limit.empty() ? "" : ", and ") + limit;
}

std::string summarize(const Reasoning& reasoning) {
  if (!reasoning.problem.empty()) return reasoning.problem;
  const std::string hindrance = describeHindrance(reasoning);
  return describeVerdict(reasoning) + (hindrance.empty() ? "" : "; " + hindrance);
}

std::vector<AutoscalerCondition> conditionsOf(const Reasoning& reasoning) {
  if (!reasoning.problem.empty()) {
    std::vector<AutoscalerCondition> conditions{
        {.type = "AbleToScale", .reason = reasoning.problemReason, .message = reasoning.problem}};
    if (reasoning.ownership.mode != Ownership::Mode::Act) appendOwnConditions(reasoning, conditions);
    appendBoundsConditions(reasoning, conditions);
    return conditions;
  }
  const autoscaling::Policy& policy = reasoning.autoscaler->policy;
  const Decision& decision = reasoning.allocation.decision;
  std::vector<AutoscalerCondition> conditions{{.type = "AbleToScale",
                                               .holds = true,
                                               .reason = "SucceededGetScale",
                                               .message = "the target's scale was read"}};
  if (const auto active = activeCondition(reasoning)) conditions.push_back(*active);
  if (decision.verdict == Verdict::Metrics) {
    const std::string window = describeWindow(policy, decision);
    const std::string limit = describeLimit(reasoning);
    conditions[0].reason = isHeldFromBelow(policy, decision) ? "ScaleUpStabilized" : "ScaleDownStabilized";
    if (window.empty()) conditions[0].reason = "ReadyForNewScale";
    conditions[0].message = window.empty() ? "no stabilization window holds the count" : window;
    conditions.push_back({.type = "ScalingLimited",
                          .holds = !limit.empty(),
                          .reason = std::string(k8s::enumName(decision.normalized.limit)),
                          .message = limit.empty() ? "the count is within its bounds and policies" : limit});
  }
  appendOwnConditions(reasoning, conditions);
  appendBoundsConditions(reasoning, conditions);
  return conditions;
}

}  // namespace rollscale
