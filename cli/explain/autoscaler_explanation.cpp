#include "cli/explain/autoscaler_explanation.h"

#include <boost/json/value.hpp>
#include <fmt/ranges.h>

#include "cli/explain/query_explanation.h"
#include "cli/time_axis.h"
#include "k8sclient/objects/timestamp.h"
#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/records/forecast_status.h"

namespace rollscale::cli {
namespace {

using autoscaling::Basis;
using autoscaling::Metric;
using autoscaling::Omission;
using autoscaling::Proposal;
using autoscaling::TargetType;

std::string_view describe(Omission reason) {
  switch (reason) {
    case Omission::Deleting: return "terminating";
    case Omission::Ended: return "ended";
    case Omission::Pending: return "pending";
    case Omission::Starting: return "not ready, or sampled while starting";
    case Omission::NoSample: return "no sample";
    case Omission::StaleSample: return "sample out of date";
    case Omission::FutureSample: return "sample from the future";
    case Omission::WarmingUp: return "within warmUpSeconds";
  }
  return {};
}

std::string describeUsage(const Metric& metric, const Proposal& proposal) {
  const autoscaling::Tally& pods = proposal.measured;
  const auto amount = [&](autoscaling::Sum milli) {
    return formatAmount(metric, autoscaling::saturate(milli));
  };
  if (metric.type == TargetType::Value && !metric.isPerPod())
    return "The value is " + amount(proposal.level) + ".";
  if (!metric.isPerPod())
    return fmt::format("The total is {}, or {} for each of {} pods.", amount(pods.usage),
                       amount(proposal.level), proposal.multiplier);
  if (metric.type != TargetType::Utilization)
    return fmt::format("Pods counted: {}. They average {}.", pods.pods, amount(proposal.level));
  const autoscaling::Sum request = pods.request / std::max<Count>(pods.pods, 1);
  return fmt::format(
      "Pods counted: {}. They use {} of {} requested, which is {}%. The target of {}% means {} a pod, "
      "because the request is {}; limits do not count.",
      pods.pods, amount(pods.usage), amount(pods.request), proposal.level, metric.target,
      amount(request * metric.target / 100), amount(request));
}

std::string describeBasis(const Metric& metric, const Proposal& proposal) {
  switch (proposal.basis) {
    case Basis::Ratio: break;
    case Basis::WithinTolerance: return "That is within tolerance";
    case Basis::Inconclusive: return "That leaves the direction in doubt";
    case Basis::BusiestRevision: return "A release is under way, and its busiest revision is over target";
    case Basis::WholeLoad: return "A release is under way, and one revision could not carry all the traffic";
    case Basis::TrialLimit:
      return "Only the canary asks for more, and more pods have not been seen to help it";
    case Basis::AllRevisionsLight:
      return "A release is under way, and each revision could carry all the traffic on fewer pods";
    case Basis::ReleaseSteady:
      if (!proposal.overloadedPinnedRevision.empty())
        return proposal.overloadedPinnedRevision +
               " is over target, but its size is pinned, so no count would help it";
      return "A release is under way, no revision is surely over target, and fewer pods might not carry all "
             "the traffic";
    case Basis::WarmingUp: return "Young pods are warming up, and that part of their CPU is not demand";
    case Basis::PodsUnready:
      return "A quarter or more of the pods are unready or unmeasured, so nothing shrinks";
    case Basis::Climbing:
      return "It is climbing, so the load is taken to be up to a tenth ahead of its window";
    case Basis::WindowFilling:
      return "The query's window still shows other pods than serve now, which is allowed for";
    case Basis::SumOfPools: return "A release is under way, so each pool's need is judged apart and added up";
  }
  if (!metric.isPerPod() && metric.type == TargetType::AverageValue)
    return "The total over the target is rounded up";
  return fmt::format("{:.3g} x {} pods is rounded up",
                     proposal.cautiousRatio.value_or(proposal.supposedRatio.value_or(proposal.ratio)),
                     proposal.multiplier);
}

void appendOmissions(const Proposal& proposal, Lines& lines) {
  constexpr std::size_t kMostNamed = 5;
  std::map<Omission, Lines> byReason;
  for (const autoscaling::OmittedPod& pod : proposal.omitted) byReason[pod.reason].push_back(pod.name);
  for (auto& [reason, names] : byReason) {
    const std::string rest =
        names.size() > kMostNamed ? fmt::format(" and {} more", names.size() - kMostNamed) : "";
    names.resize(std::min(names.size(), kMostNamed));
    lines.push_back(fmt::format("    Left out ({}): {}{}", describe(reason), fmt::join(names, ", "), rest));
  }
}

void appendMetric(const Reasoning& reasoning, std::size_t index, bool won, Lines& lines) {
  const autoscaling::Policy& policy = reasoning.autoscaler->policy;
  const Metric& metric = policy.metrics[index];
  const Proposal& proposal = reasoning.allocation.decision.proposals[index];
  lines.push_back(fmt::format("  {}, target {}{}", describeMetric(metric), formatLevel(metric, metric.target),
                              won ? " (the highest, so it wins)" : ""));
  if (metric.query) std::ranges::move(explainQuery(reasoning, index), std::back_inserter(lines));
  lines.push_back(
      "    " + (proposal.failure.empty() ? describeUsage(metric, proposal) : "Failed: " + proposal.failure));
  appendOmissions(proposal, lines);
  if (!proposal.failure.empty()) return;
  std::vector<Lines> rows;
  rows.reserve(proposal.revisions.size());
  for (const autoscaling::RevisionLoad& revision : proposal.revisions) {
    rows.push_back(
        {revision.name, fmt::format("{:.0f}/100 of the traffic", revision.trafficShare * 100),
         fmt::format("{} pods at {}{}", revision.pods, formatLevel(metric, revision.level),
                     revision.counted ? "" : ", not counted: it is pinned in size or has no traffic"),
         revision.estimate ? fmt::format("estimated at {} when idle, and {} with all the traffic",
                                         formatLevel(metric, revision.estimate->idle),
                                         formatLevel(metric, revision.estimate->allTraffic))
                           : ""});
  }
  std::ranges::move(alignColumns(rows, "      "), std::back_inserter(lines));
  const autoscaling::Tolerance band = toleranceOf(policy);
  lines.push_back(
      fmt::format("    The ratio to the target is {:.3g}. The tolerance band is {:.3g} to {:.3g}, or {}.",
                  proposal.ratio, band.low, band.high, describeBand(policy, metric)));
  if (proposal.supposedRatio)
    lines.push_back(fmt::format("    On its own count of {}, it is estimated at {:.3g}.",
                                reasoning.allocation.decision.current, *proposal.supposedRatio));
  if (proposal.cautiousRatio)
    lines.push_back(
        fmt::format("    If the pods left out argue the other way, it is {:.3g}.", *proposal.cautiousRatio));
  lines.push_back(fmt::format("    {}: {} replicas.", describeBasis(metric, proposal), proposal.replicas));
}

void appendForecast(const forecast::Advice& advice, Lines& lines) {
  if (!advice.ahead) return;
  lines.push_back(fmt::format("  The forecast of {} is to be ready for {} pods' demand within {}.",
                              k8s::formatTime(advice.at), *advice.ahead, formatElapsed(advice.horizon)));
  if (advice.expected && advice.actual)
    lines.push_back(fmt::format("    For that moment it had allowed for {}, and {} were needed.",
                                *advice.expected, *advice.actual));
}

boost::json::object encodeProposal(const Metric& metric, const Proposal& proposal) {
  boost::json::object encoded{{"name", describeMetric(metric)},
                              {"target", formatLevel(metric, metric.target)}};
  boost::json::array omitted;
  for (const autoscaling::OmittedPod& pod : proposal.omitted)
    omitted.push_back(boost::json::object{{"name", pod.name}, {"reason", describe(pod.reason)}});
  encoded["podsLeftOut"] = std::move(omitted);
  if (!proposal.failure.empty()) {
    encoded["failure"] = proposal.failure;
    return encoded;
  }
  boost::json::array revisions;
  for (const autoscaling::RevisionLoad& revision : proposal.revisions) {
    revisions.push_back(boost::json::object{{"name", revision.name},
                                            {"pods", revision.pods},
                                            {"trafficShare", revision.trafficShare},
                                            {"current", formatLevel(metric, revision.level)},
                                            {"counted", revision.counted}});
  }
  encoded.insert({{"current", formatLevel(metric, proposal.level)},
                  {"ratio", proposal.ratio},
                  {"podsCounted", proposal.measured.pods},
                  {"proposedReplicas", proposal.replicas},
                  {"reason", describeBasis(metric, proposal)},
                  {"revisions", std::move(revisions)}});
  return encoded;
}

}  // namespace

std::optional<Count> stockAnswer(Fleet& fleet, const Reasoning& reasoning, const Evidence& evidence) {
  const AutoscalerRecord& autoscaler = *reasoning.autoscaler;
  if (!reasoning.problem.empty() || autoscaler.hasPools() ||
      autoscaler.policy.calculation == autoscaling::Calculation::Kubernetes)
    return std::nullopt;
  auto stock = std::make_shared<AutoscalerRecord>(autoscaler);
  const autoscaling::Policy& ours = autoscaler.policy;
  stock->policy = {.minReplicas = ours.minReplicas,
                   .maxReplicas = ours.maxReplicas,
                   .metrics = ours.metrics,
                   .behavior = ours.behavior,
                   .calculation = autoscaling::Calculation::Kubernetes};
  stock->overrides = {};
  stock->forecast = forecast::Mode::Disabled;
  stock->selectsByOwner = false;
  return previewStep(fleet, stock, {.answers = evidence.answers, .problems = evidence.problems})
      .allocation.decision.desired;
}

Lines explainAutoscaler(const Reasoning& reasoning, std::optional<Count> stock) {
  const AutoscalerRecord& autoscaler = *reasoning.autoscaler;
  const autoscaling::Decision& decision = reasoning.allocation.decision;
  const std::string title =
      fmt::format("{} {}, for {} {}", autoscaler.kindName(), autoscaler.meta.key().text(),
                  autoscaler.target.kind, autoscaler.target.name);
  if (!reasoning.problem.empty()) return {title + ": no decision", "  " + reasoning.problem};

  const Report report = reportOf(reasoning);
  const Count current = reasoning.currentReplicas();
  Lines lines{decision.desired == current ? fmt::format("{}: stays at {}", title, current)
                                          : fmt::format("{}: {} -> {}", title, current, decision.desired),
              "  Because " + report.summary + "."};
  if (const auto& from = autoscaler.metricsFrom) {
    lines.push_back(fmt::format("  Its metrics and its bounds, {} to {}, are from {} {}.",
                                autoscaler.policy.minReplicas, autoscaler.policy.maxReplicas,
                                k8s::enumName(from->kind), from->name));
  }
  if (!report.bounds->setBy->empty()) lines.push_back("  Its bounds are " + describe(*report.bounds) + ".");
  if (const std::optional<Time> next = report.bounds->nextChangeTime)
    lines.push_back(fmt::format("  At {}, {}.", k8s::formatTime(*next), *report.bounds->nextChange));
  const bool byMetrics = decision.verdict == autoscaling::Verdict::Metrics;
  for (std::size_t index = 0; (byMetrics || decision.verdict == autoscaling::Verdict::MetricsFailed) &&
                              index < decision.proposals.size();
       ++index) {
    appendMetric(reasoning, index, byMetrics && decision.proposals.size() > 1 && index == decision.decisive,
                 lines);
  }
  if (reasoning.forecast) appendForecast(*reasoning.forecast, lines);
  std::vector<Lines> rows{{"POOL", "NOW", "TARGET", "WHY"}};
  for (const Report::Pool& pool : report.pools)
    rows.push_back({pool.name, std::to_string(pool.current), std::to_string(pool.desired), pool.reason});
  if (rows.size() > 1) std::ranges::move(alignColumns(rows, "  "), std::back_inserter(lines));
  if (stock) lines.push_back(fmt::format("  The stock HPA would choose {}.", *stock));
  for (const AutoscalerCondition& condition : report.conditions) {
    if (!condition.type.starts_with("Scaling") && condition.type != "AbleToScale")
      lines.push_back(fmt::format("  {}: {}.", condition.type, condition.message));
  }
  return lines;
}

boost::json::object encodeAutoscalerExplanation(const Reasoning& reasoning, std::optional<Count> stock) {
  const AutoscalerRecord& autoscaler = *reasoning.autoscaler;
  const Report report = reportOf(reasoning);
  boost::json::array conditions;
  for (const AutoscalerCondition& each : report.conditions) {
    conditions.push_back(boost::json::object{{"type", each.type},
                                             {"status", each.holds ? "True" : "False"},
                                             {"reason", each.reason},
                                             {"message", each.message}});
  }
  boost::json::array pools;
  for (const Report::Pool& pool : report.pools) {
    pools.push_back(boost::json::object{{"name", pool.name},
                                        {"currentReplicas", pool.current},
                                        {"desiredReplicas", pool.desired},
                                        {"reason", pool.reason}});
  }
  boost::json::array metrics;
  const std::vector<Proposal>& proposals = reasoning.allocation.decision.proposals;
  for (std::size_t index = 0; index < proposals.size(); ++index) {
    boost::json::object metric = encodeProposal(autoscaler.policy.metrics[index], proposals[index]);
    if (autoscaler.policy.metrics[index].query)
      metric["prometheus"] = encodeQueryExplanation(reasoning, index);
    metrics.push_back(std::move(metric));
  }
  boost::json::object encoded{{"kind", autoscaler.kindName()},
                              {"namespace", *autoscaler.meta.ns},
                              {"name", autoscaler.meta.name},
                              {"currentReplicas", report.current.value_or(0)},
                              {"desiredReplicas", report.current ? report.desired : 0},
                              {"reason", report.summary},
                              {"conditions", std::move(conditions)},
                              {"bounds", encodeBounds(report.bounds)},
                              {"metrics", std::move(metrics)},
                              {"pools", std::move(pools)}};
  if (report.forecast) encoded["forecast"] = encodeAdvice(report.forecast);
  if (stock) encoded["stockHpaReplicas"] = *stock;
  return encoded;
}

}  // namespace rollscale::cli
