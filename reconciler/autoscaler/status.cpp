#include "reconciler/autoscaler/status.h"

#include <boost/json/value.hpp>

#include "k8sclient/objects/timestamp.h"
#include "reconciler/autoscaler/bounds_reasons.h"
#include "reconciler/records/api_enums.h"
#include "reconciler/records/forecast_status.h"

namespace rollscale {
namespace {

boost::json::object encodeMetricStatus(const autoscaling::Metric& metric, const Report::Level& level) {
  const auto notation = metric.isMemory() ? k8s::Notation::Binary : k8s::Notation::Decimal;
  boost::json::object current;
  if (metric.type == autoscaling::TargetType::Utilization) {
    current = {{"averageUtilization", std::clamp<Count>(level.value, 0, kMaxCount)},
               {"averageValue", k8s::formatQuantity(level.average, notation)}};
  } else {
    current[metric.type == autoscaling::TargetType::Value ? "value" : "averageValue"] =
        k8s::formatQuantity(level.value, notation);
  }
  boost::json::object source{{"current", std::move(current)}};
  if (metric.isResource()) {
    source["name"] = metric.name;
  } else {
    source["metric"].emplace_object()["name"] = metric.name;
  }
  if (!metric.container.empty()) source["container"] = metric.container;
  if (metric.source == autoscaling::Source::Object) {
    source["describedObject"] = {
        {"apiVersion", metric.object.apiVersion}, {"kind", metric.object.kind}, {"name", metric.object.name}};
  }
  return {{"type", k8s::enumName(metric.source)}, {fieldOf(metric.source), std::move(source)}};
}

std::optional<Report::Level> levelAt(const Report& report, std::size_t metric) {
  return metric < report.levels.size() ? report.levels[metric] : std::nullopt;
}

void encodeMetrics(const AutoscalerRecord& autoscaler, const Report& report, boost::json::object& status) {
  boost::json::array metrics;
  std::string targets;
  for (std::size_t index = 0; index < autoscaler.policy.metrics.size(); ++index) {
    const autoscaling::Metric& metric = autoscaler.policy.metrics[index];
    const std::optional<Report::Level> level = levelAt(report, index);
    metrics.push_back(level ? encodeMetricStatus(metric, *level) : boost::json::object());
    targets += fmt::format("{}{}: {}", targets.empty() ? "" : ", ", metric.name,
                           level ? formatLevel(metric, level->value) : "<unknown>");
    if (!autoscaler.pools[0].thresholds) targets += "/" + formatLevel(metric, metric.target);
  }
  status["currentMetrics"] = std::move(metrics);
  status["targets"] = autoscaler.simulatedCpu.empty() ? targets : "cpu: SIMULATED";
}

boost::json::array encodeAutoscalerConditions(const StoredStatus& stored, const Report& report, Time now) {
  boost::json::array conditions;
  for (const AutoscalerCondition& condition : report.conditions) {
    const auto before = std::ranges::find_if(stored.conditions, [&](const StoredStatus::Condition& each) {
      return *each.type == condition.type && each.holds == condition.holds;
    });
    conditions.push_back(boost::json::object{
        {"type", condition.type},
        {"status", condition.holds ? "True" : "False"},
        {"reason", condition.reason},
        {"message", condition.message},
        {"lastTransitionTime", k8s::formatTime(before == stored.conditions.end() ? now : before->changed)}});
  }
  return conditions;
}

boost::json::value encodePools(const Report& report) {
  boost::json::array pools;
  for (const Report::Pool& pool : report.pools) {
    boost::json::object encoded{{"name", pool.name},
                                {"currentReplicas", pool.current},
                                {"desiredReplicas", pool.desired},
                                {"reachable", pool.reachable},
                                {"reason", pool.reason}};
    if (pool.simulatedCpu) encoded["simulatedCpu"] = *pool.simulatedCpu;
    pools.push_back(std::move(encoded));
  }
  return pools.empty() ? boost::json::value() : boost::json::value(std::move(pools));
}

// While all is well, messages quote samples, and a change in one is no news.
bool isSameCondition(const StoredStatus::Condition& stored, const AutoscalerCondition& fresh) {
  const bool messageMatters = isTrouble(fresh) || fresh.type == "Observing" || isBoundsCondition(fresh);
  return *stored.type == fresh.type && stored.holds == fresh.holds && *stored.reason == fresh.reason &&
         (!messageMatters || *stored.message == fresh.message);
}

bool isSamePool(const StoredStatus::Pool& stored, const Report::Pool& fresh) {
  return std::tie(stored.name, stored.current, stored.desired, stored.reachable, stored.simulatedCpu) ==
         std::tie(fresh.name, fresh.current, fresh.desired, fresh.reachable, fresh.simulatedCpu);
}

}  // namespace

Report reportOf(const Reasoning& reasoning) {
  const AutoscalerRecord& autoscaler = *reasoning.autoscaler;
  Report report{.desired = autoscaler.status.desiredReplicas.value_or(0),
                .conditions = conditionsOf(reasoning),
                .summary = summarize(reasoning)};
  if (!reasoning.problem.empty()) {
    // The last known sizes are what the pools will be taken to have if they stay out of reach.
    for (const StoredStatus::Pool& pool : autoscaler.status.pools) {
      report.pools.push_back(
          {.name = pool.name, .current = pool.desired, .desired = pool.desired, .reachable = false});
    }
    return report;
  }
  const autoscaling::Decision& decision = reasoning.allocation.decision;
  report.current = reasoning.currentReplicas();
  report.desired = decision.desired;
  report.bounds = boundsStatusOf(reasoning);
  report.forecast = reasoning.forecast;
  report.deferred = decision.notBefore.has_value();
  report.otherAnswer = reasoning.ownership.otherAnswer;
  for (const autoscaling::Proposal& proposal : decision.proposals) {
    const Report::Level level{.value = proposal.level,
                              .average = autoscaling::saturate(proposal.measured.usage /
                                                               std::max<Count>(proposal.measured.pods, 1))};
    report.levels.push_back(proposal.failure.empty() ? std::optional(level) : std::nullopt);
  }
  for (std::size_t pool = 0; autoscaler.hasPools() && pool < autoscaler.pools.size(); ++pool) {
    const pools::Member& member = reasoning.observation.members[pool];
    const pools::Step& step = reasoning.allocation.steps[pool];
    report.pools.push_back({.name = autoscaler.pools[pool].name,
                            .current = member.workload.replicas,
                            .desired = step.replicas,
                            .reachable = member.reachable,
                            .simulatedCpu = member.simulatedCpu,
                            .reason = std::string(describe(step.cause))});
  }
  return report;
}

boost::json::value encodeBounds(const std::optional<BoundsStatus>& bounds) {
  if (!bounds) return nullptr;
  const auto orNull = [](const std::string& text) {
    return text.empty() ? boost::json::value() : boost::json::value(text);
  };
  return boost::json::object{
      {"minReplicas", bounds->minimum},
      {"maxReplicas", bounds->maximum},
      {"setBy", orNull(*bounds->setBy)},
      {"nextChange", orNull(*bounds->nextChange)},
      {"nextChangeTime", orNull(bounds->nextChangeTime ? k8s::formatTime(*bounds->nextChangeTime) : "")}};
}

boost::json::object encodeAutoscalerStatus(const AutoscalerRecord& autoscaler, const Report& report,
                                           Time now) {
  const auto orNull = [](std::optional<Count> count) {
    return count ? boost::json::value(*count) : boost::json::value();
  };
  boost::json::object status{{"observedGeneration", autoscaler.generation},
                             {"currentReplicas", orNull(report.current)},
                             {"desiredReplicas", report.desired},
                             {"otherDesiredReplicas", orNull(report.otherAnswer)},
                             {"reference", autoscaler.target.kind + "/" + autoscaler.target.name},
                             {"reason", report.summary},
                             {"conditions", encodeAutoscalerConditions(autoscaler.status, report, now)},
                             {"bounds", encodeBounds(report.bounds)},
                             {"forecast", encodeAdvice(report.forecast)},
                             {"pools", encodePools(report)}};
  if (const auto scaledAt = report.scaledAt ? report.scaledAt : autoscaler.status.lastScaleTime)
    status["lastScaleTime"] = k8s::formatTime(*scaledAt);
  encodeMetrics(autoscaler, report, status);
  return status;
}

bool isWorthWriting(const AutoscalerRecord& autoscaler, const Report& report, Duration age) {
  const StoredStatus& stored = autoscaler.status;
  if (report.scaledAt || stored.observedGeneration != autoscaler.generation ||
      stored.currentReplicas != report.current || stored.desiredReplicas != report.desired ||
      stored.otherDesiredReplicas != report.otherAnswer || stored.bounds != report.bounds ||
      !std::ranges::equal(stored.conditions, report.conditions, isSameCondition) ||
      !std::ranges::equal(stored.pools, report.pools, isSamePool))
    return true;
  if (age < std::chrono::minutes(1)) return false;
  const double slack = age < std::chrono::minutes(30) ? 0.1 : 0;
  const auto hasMoved = [&](std::int64_t before, std::int64_t after) {
    return std::abs(autoscaling::real(after) - autoscaling::real(before)) >
           slack * std::abs(autoscaling::real(before));
  };
  for (std::size_t index = 0; index < stored.levels.size(); ++index) {
    if (hasMoved(stored.levels[index], levelAt(report, index).value_or(Report::Level()).value)) return true;
  }
  // A restart and `explain` go by the published forecast, as long as it is recent.
  return report.forecast &&
         (slack == 0 || hasMoved(stored.forecast.value_or(forecast::Advice()).ahead.value_or(0),
                                 report.forecast->ahead.value_or(0)));
}

}  // namespace rollscale
