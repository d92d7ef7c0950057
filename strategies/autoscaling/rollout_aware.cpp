#include "strategies/autoscaling/rollout_aware.h"

#include <algorithm>

#include "strategies/autoscaling/supposed_count.h"

namespace rollscale::autoscaling {
namespace {

// A release's last pods must warm up, and their samples leave the scale-down window.
constexpr Duration kAfterRelease = std::chrono::minutes(10);
// The estimate grows with their square. A workload with more is judged as a whole.
constexpr std::size_t kMostRevisions = 16;
constexpr Duration kStartingPod = std::chrono::minutes(5);
// Warm-up that is less than this part of the target, over all pods, misleads nobody.
constexpr double kTellingWarmUp = 0.05;

Scrape scrapeOf(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                const WorkloadMemory& memory, Time now) {
  return groupSamples(policy, metricIndex, workload, memory.traffic,
                      memory.metrics.at(metricIndex).freshness.interval, now);
}

void observeQuery(const Metric& metric, const Workload& workload, const TrafficHistory& traffic,
                  Reading& reading, MetricMemory& known, Time now) {
  if (!reading.failure.empty()) return;
  const double target = real(metric.target);
  double demand = real(reading.total.value) / target;
  if (metric.isPerPod()) {
    const double idle = idleCostIn(known.estimate);
    demand = (bringUpToDate(*metric.query, workload, traffic, idle * target, reading, now) / target) +
             (idle * real(workload.replicas));
  }
  if (!metric.query->accumulates || metric.isMemory()) return;
  if (!known.climb) known.climb = {.trailing = demand, .at = now};
  known.climb->observe(demand, *metric.query, now);
}

// It takes more than one scrape to tell.
bool isWarmingUp(const LoadEstimate& estimate, const Scrape& scrape) {
  if (estimate.scrapes < 2) return false;
  double warmUp = 0;
  double pods = 0;
  for (const Cohort& cohort : scrape.cohorts) {
    warmUp += cohort.size() * estimate.belief.of(model::warmUp(cohort.readyFor)).mean;
    pods += cohort.size();
  }
  return warmUp > kTellingWarmUp * pods;
}

Proposal proposePerPod(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                       WorkloadMemory& memory, Time now) {
  MetricMemory& known = memory.metrics.at(metricIndex);
  const std::optional<Query>& query = policy.metrics.at(metricIndex).query;
  const auto byRule = [&](const Scrape& scrape) {
    return proposeInRelease(
        policy, metricIndex, workload,
        {.scrape = scrape,
         .traffic = memory.traffic,
         .estimate = known.estimate,
         .showsPresentPods = !query || turnoverIn(*query, workload, memory.traffic, now).isNone()},
        known.trial, now);
  };
  // With no pod ready, nothing shows how the traffic is shared.
  if (isReleasing(policy, workload, memory, now) && workload.readyPods() > 0)
    return byRule(scrapeOf(policy, metricIndex, workload, memory, now));
  Proposal stock = proposeAsKubernetes(policy, metricIndex, workload, now);
  restateForSupposedCount(policy, policy.metrics[metricIndex], workload, idleCostIn(known.estimate), stock);
  if (stock.failure.empty() && stock.replicas <= workload.replicas) return stock;
  const Scrape scrape = scrapeOf(policy, metricIndex, workload, memory, now);
  const bool allWithinWarmUpSeconds = scrape.hasPodsWithinWarmUp && known.estimate.scrapes > 1;
  if (!allWithinWarmUpSeconds && !isWarmingUp(known.estimate, scrape)) return stock;
  Proposal warm = byRule(scrape);
  warm.replicas = std::max(warm.replicas, workload.replicas);
  if (stock.failure.empty() && warm.replicas >= stock.replicas) return stock;
  warm.basis = Basis::WarmingUp;
  return warm;
}

}  // namespace

void observeWorkload(const Policy& policy, Workload& workload, WorkloadMemory& memory, Time now) {
  if (policy.calculation != Calculation::RolloutAware) return;
  if (workload.revisions.empty() || workload.revisions.size() > kMostRevisions)
    workload.revisions = {Revision()};
  Duration lag{};
  for (const Metric& metric : policy.metrics)
    lag = std::max(lag, metric.query ? reachOf(*metric.query) : lag);
  memory.traffic.observe(workload, lag, now);
  memory.metrics.resize(policy.metrics.size());
  for (std::size_t index = 0; index < policy.metrics.size(); ++index) {
    const Metric& metric = policy.metrics[index];
    MetricMemory& known = memory.metrics[index];
    const bool isNews = checkFreshness(workload.readings.at(index), known.freshness, now);
    if (metric.isPerPod()) trackRevisions(metric, workload.revisions, known.estimate);
    if (metric.query) observeQuery(metric, workload, memory.traffic, workload.readings[index], known, now);
    if (!metric.isPerPod()) continue;
    if (!isNews && (known.estimate.scrapes > 0 || !workload.readings[index].failure.empty())) continue;
    learnScrape(metric, workload.revisions, scrapeOf(policy, index, workload, memory, now).cohorts,
                known.freshness.stamp.value_or(now), known.estimate);
  }
}

bool isReleasing(const Policy& policy, const Workload& workload, const WorkloadMemory& memory, Time now) {
  if (policy.calculation != Calculation::RolloutAware || workload.replicas == 0 || workload.revisions.empty())
    return false;
  const std::optional<Time> releasedAt = memory.traffic.releasedAt;
  return workload.revisions[0].trafficShare.value_or(1) < 1 || workload.weightsUnverified ||
         (releasedAt && now < *releasedAt + kAfterRelease);
}

Proposal proposeForWholeWorkload(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                                 Time now) {
  const Requests none;
  const Pod serving{.state = {.phase = PodState::Phase::Running, .ready = PodState::Ready::True},
                    .requests = &none};
  const Count ready = workload.readyPods();
  const Workload atRest{
      .replicas = workload.replicas,
      .statusReplicas = workload.replicas,
      .pods = std::vector(static_cast<std::size_t>(std::min(ready, workload.replicas)), serving),
      .readings = workload.readings};
  Proposal proposal = proposeAsKubernetes(policy, metricIndex, atRest, now);
  // A Value target multiplies ready pods, and a release may be short of them for reasons of its own.
  if (ready < workload.replicas && policy.metrics.at(metricIndex).type == TargetType::Value) {
    proposal.replicas = std::max(proposal.replicas, workload.replicas);
  }
  return proposal;
}

void holdIfPartlyBlind(const Policy& policy, std::size_t metricIndex, const Workload& workload, Time now,
                       Proposal& proposal) {
  if (policy.calculation != Calculation::RolloutAware || !proposal.failure.empty() ||
      proposal.replicas >= workload.replicas)
    return;
  const Metric& metric = policy.metrics.at(metricIndex);
  Count placed = 0;
  Count starting = 0;
  Count troubled = 0;
  for (std::size_t index = 0; index < workload.pods.size(); ++index) {
    const PodState& pod = workload.pods[index].state;
    if (pod.deleting || pod.hasEnded() || (pod.phase == PodState::Phase::Pending && !pod.scheduled)) continue;
    ++placed;
    if (pod.isServing() &&
        (!metric.isPerPod() ||
         !omissionOf(policy, metric, pod, workload.readings.at(metricIndex).perPod.at(index), now)))
      continue;
    const bool isNew = pod.started.value_or(now) + kStartingPod > now;
    ++(isNew && (pod.isServing() || !pod.wasReady()) ? starting : troubled);
  }
  if (placed == 0 || 4 * (starting + troubled) < placed) return;
  proposal.hold = Hold::PodsUnready;
  // What is measured while pods fail must not empty the scale-down window either.
  if (4 * troubled >= placed) conclude(proposal, Basis::PodsUnready, workload.replicas);
}

Proposal propose(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                 WorkloadMemory& memory, Time now) {
  if (policy.calculation != Calculation::RolloutAware || !workload.readings.at(metricIndex).failure.empty() ||
      workload.replicas == 0)
    return proposeAsKubernetes(policy, metricIndex, workload, now);
  const Metric& metric = policy.metrics.at(metricIndex);
  Proposal proposal;
  if (metric.isPerPod()) {
    proposal = proposePerPod(policy, metricIndex, workload, memory, now);
  } else {
    proposal = isReleasing(policy, workload, memory, now)
                   ? proposeForWholeWorkload(policy, metricIndex, workload, now)
                   : proposeAsKubernetes(policy, metricIndex, workload, now);
    restateForSupposedCount(policy, metric, workload, 0, proposal);
  }
  if (const std::optional<Climb>& climb = memory.metrics.at(metricIndex).climb)
    followClimb(*climb, toleranceOf(policy), workload.replicas, proposal);
  if (metric.query)
    allowForTurnover(metric, turnoverIn(*metric.query, workload, memory.traffic, now), workload.replicas,
                     proposal);
  if (workload.weightsUnverified) proposal.hold = Hold::WeightsUnverified;
  holdIfPartlyBlind(policy, metricIndex, workload, now, proposal);
  return proposal;
}

}  // namespace rollscale::autoscaling
