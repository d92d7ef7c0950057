#include "reconciler/autoscaler/memory.h"

#include <algorithm>

#include <fmt/core.h>

#include "reconciler/records/api_enums.h"
#include "strategies/autoscaling/arithmetic.h"

namespace rollscale {
namespace {

std::string nameOf(const autoscaling::Metric& metric) {
  if (const std::optional<autoscaling::Query>& query = metric.query) {
    return fmt::format("Prometheus/{}/{}/{}/{:x}", query->server, k8s::enumName(query->scope),
                       k8s::enumName(metric.type), std::hash<std::string>()(query->text));
  }
  return fmt::format("{}/{}/{}/{}{}{}/{}", k8s::enumName(metric.source), metric.name,
                     k8s::enumName(metric.type), metric.container, metric.object.kind, metric.object.name,
                     metric.selector);
}

// Demand stays the same under another kind of target, and when a Deployment becomes a Rollout.
std::string forecastSubjectOf(const AutoscalerRecord& autoscaler) {
  const std::optional<std::size_t> index = forecast::metricToForecast(autoscaler.policy);
  if (!index || autoscaler.forecast == forecast::Mode::Disabled) return {};
  autoscaling::Metric metric = autoscaler.policy.metrics[*index];
  metric.type = autoscaling::TargetType::AverageValue;
  return autoscaler.target.name + "/" + nameOf(metric);
}

std::vector<autoscaling::MetricMemory> realigned(const std::vector<autoscaling::MetricMemory>& known,
                                                 const std::vector<AutoscalerMemory::Metric>& before,
                                                 const std::vector<AutoscalerMemory::Metric>& after) {
  std::vector<autoscaling::MetricMemory> kept(after.size());
  for (std::size_t index = 0; index < after.size(); ++index) {
    const auto same = std::ranges::find(before, after[index].name, &AutoscalerMemory::Metric::name);
    const auto position = static_cast<std::size_t>(same - before.begin());
    if (same == before.end() || position >= known.size()) continue;
    autoscaling::MetricMemory& metric = kept[index] = known[position];
    if (same->target == after[index].target) continue;
    // Levels are parts of the target.
    const double factor = autoscaling::real(same->target) / autoscaling::real(after[index].target);
    rescale(factor, metric.estimate);
    metric.climb.reset();
    metric.trial.level *= factor;
    metric.trial.levelAtLimit *= factor;
  }
  return kept;
}

}  // namespace

void alignWithSpec(const AutoscalerRecord& autoscaler, AutoscalerMemory& memory) {
  std::vector<AutoscalerMemory::Metric> metrics;
  metrics.reserve(autoscaler.policy.metrics.size());
  for (const autoscaling::Metric& metric : autoscaler.policy.metrics)
    metrics.push_back({.name = nameOf(metric), .target = metric.target});

  std::vector<AutoscalerMemory::Workload> workloads;
  std::vector<pools::PoolMemory> pools(autoscaler.pools.size());
  bool anySame = false;
  bool samePools = memory.workloads.size() == pools.size();
  for (std::size_t index = 0; index < pools.size(); ++index) {
    const pools::Pool& pool = autoscaler.pools[index];
    const std::string name = fmt::format("{}/{}/{}", pool.cluster, autoscaler.target.kind, pool.targetName);
    const auto same = std::ranges::find(memory.workloads, name, &AutoscalerMemory::Workload::name);
    samePools &= same != memory.workloads.end();
    workloads.push_back(same == memory.workloads.end() ? AutoscalerMemory::Workload{.name = name} : *same);
    if (same == memory.workloads.end()) continue;
    anySame = true;
    pools[index] =
        std::move(memory.calculation.pools.at(static_cast<std::size_t>(same - memory.workloads.begin())));
    pools[index].workload.metrics = realigned(pools[index].workload.metrics, memory.metrics, metrics);
  }
  if (std::ranges::none_of(pools, [](const pools::PoolMemory& pool) { return pool.size.has_value(); })) {
    memory.calculation.history.recommendations.clear();
    memory.bounds = {};
  }
  // Without a checkpoint, status says whether it sleeps.
  memory.calculation.asleep &= anySame || memory.workloads.empty();
  if (memory.age == AutoscalerMemory::Age::Live && memory.generation != autoscaler.generation)
    memory.bounds.idle.reset();
  if (memory.generation != autoscaler.generation || memory.age != AutoscalerMemory::Age::Live)
    memory.bounds.agenda = {};
  if (!samePools) {
    memory.calculation.total.reset();
    memory.calculation.pending.reset();
    memory.resets = {};
    memory.shadow.reset();
    memory.age = AutoscalerMemory::Age::Old;
  }
  memory.generation = autoscaler.generation;
  memory.forecastSubject = forecastSubjectOf(autoscaler);
  memory.workloads = std::move(workloads);
  memory.metrics = std::move(metrics);
  memory.calculation.pools = std::move(pools);
}

}  // namespace rollscale
