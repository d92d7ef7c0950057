#include "reconciler/autoscaler/status.h"

#include <array>

#include <boost/container_hash/hash.hpp>
#include <boost/json/value.hpp>

#include "k8sclient/timestamp.h"

namespace rollscale {
namespace {

boost::json::object encodeMetricStatus(const autoscaling::Metric& metric, const Report::Level& level) {
  using Names = std::pair<std::string_view, std::string_view>;
  constexpr std::array kSources{Names{"Resource", "resource"},
                                Names{"ContainerResource", "containerResource"}, Names{"Pods", "pods"},
                                Names{"Object", "object"}, Names{"External", "external"}};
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
  const auto& [type, block] = kSources.at(static_cast<std::size_t>(metric.source));
  return {{"type", type}, {block, std::move(source)}};
}

void encodeMetrics(const AutoscalerRecord& autoscaler, const Report& report, boost::json::object& status) {
  boost::json::array metrics;
  std::string targets;
  for (std::size_t index = 0; index < autoscaler.policy.metrics.size(); ++index) {
    const autoscaling::Metric& metric = autoscaler.policy.metrics[index];
    const std::optional<Report::Level> level =
        index < report.levels.size() ? report.levels[index] : std::nullopt;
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

}  // namespace

Report reportOf(const Assessment& assessment) {
  const AutoscalerRecord& autoscaler = *assessment.autoscaler;
  Report report{.desired = autoscaler.status.desiredReplicas.value_or(0),
                .conditions = conditionsOf(assessment),
                .summary = summarize(assessment)};
  if (!assessment.problem.empty()) {
    // The last known sizes are what the pools will be taken to have if they stay out of reach.
    for (const StoredStatus::Pool& pool : autoscaler.status.pools) {
      report.pools.push_back(
          {.name = pool.name, .current = pool.replicas, .desired = pool.replicas, .reachable = false});
    }
    return report;
  }
  const autoscaling::Decision& decision = assessment.allocation.decision;
  report.current = decision.current;
  report.desired = decision.desired;
  report.deferred = decision.notBefore.has_value();
  if (assessment.restraint) report.otherAnswer = assessment.restraint->otherAnswer;
  for (const autoscaling::Proposal& proposal : decision.proposals) {
    const Report::Level level{.value = proposal.level,
                              .average = autoscaling::saturate(proposal.measured.usage /
                                                               std::max<Count>(proposal.measured.pods, 1))};
    report.levels.push_back(proposal.failure.empty() ? std::optional(level) : std::nullopt);
  }
  for (std::size_t pool = 0; autoscaler.hasPools() && pool < autoscaler.pools.size(); ++pool) {
    const pools::Member& member = assessment.members[pool];
    const pools::Step& step = assessment.allocation.steps[pool];
    report.pools.push_back({.name = autoscaler.pools[pool].name,
                            .current = member.workload.replicas,
                            .desired = step.replicas,
                            .reachable = member.reachable,
                            .simulatedCpu = member.simulatedCpu,
                            .reason = std::string(describe(step.cause))});
  }
  return report;
}

std::size_t gistOf(const Report& report) {
  std::size_t gist = boost::hash_value(
      std::tuple(report.current.value_or(-1), report.desired, report.otherAnswer.value_or(-1)));
  for (const AutoscalerCondition& condition : report.conditions) {
    boost::hash_combine(gist, condition.type == "Observing" ? condition.message : condition.reason);
  }
  for (const Report::Pool& pool : report.pools)
    boost::hash_combine(gist, std::tuple(pool.current, pool.desired, pool.reachable));
  return gist;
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
                             {"pools", encodePools(report)}};
  if (const auto scaledAt = report.scaledAt ? report.scaledAt : autoscaler.status.lastScaleTime)
    status["lastScaleTime"] = k8s::formatTime(*scaledAt);
  encodeMetrics(autoscaler, report, status);
  return status;
}

bool isWorthWriting(const StoredStatus& stored, const StoredStatus& fresh, Duration age) {
  if (stored.essence != fresh.essence || stored.levels.size() != fresh.levels.size()) return true;
  if (age >= std::chrono::minutes(30)) return stored.levels != fresh.levels;
  const auto isNear = [](std::int64_t before, std::int64_t after) {
    return std::abs(autoscaling::real(after) - autoscaling::real(before)) <=
           std::abs(autoscaling::real(before)) / 10;
  };
  return age >= std::chrono::minutes(1) && !std::ranges::equal(stored.levels, fresh.levels, isNear);
}

}  // namespace rollscale
