#include "reconciler/autoscaler/observation.h"

#include "strategies/autoscaling/revisions.h"

namespace rollscale {
namespace {

Rival rivalOf(const AutoscalerRecord& other) {
  return {.kind = std::string(other.kindName()),
          .name = other.meta.name,
          // An HPA that has not been looked at yet reports 0.
          .desiredReplicas = other.status.desiredReplicas > 0 ? other.status.desiredReplicas : std::nullopt};
}

bool isOlder(const AutoscalerRecord& left, const AutoscalerRecord& right) {
  return std::tie(left.created, left.meta.name) < std::tie(right.created, right.meta.name);
}

std::optional<Rival> findRival(Fleet& fleet, const AutoscalerRecord& autoscaler, const Target& target) {
  if (autoscaler.kind != AutoscalerRecord::Kind::Autoscaler) return std::nullopt;
  WorkloadName local = target.name;
  local.cluster.clear();
  const auto isLender = [&](const AutoscalerRecord& other) {
    const auto& from = autoscaler.metricsFrom;
    return from && (other.kind == AutoscalerRecord::Kind::HorizontalPodAutoscaler
                        ? other.meta.name == from->hpaName
                        : from->kind == other.kind && other.meta.name == from->name);
  };
  for (const auto* index :
       {&target.site->cluster.hpasByTarget, &target.site->cluster.scaledObjectsByTarget}) {
    for (const AutoscalerRecord* other : index->at(local)) {
      if (!isLender(*other)) return rivalOf(*other);
    }
  }
  for (const AutoscalerRecord* other : fleet.home().cluster.autoscalersByTarget.at(target.name)) {
    // Beside a lender, one that does not borrow only observes. Without a lender, one that does has no
    // metrics.
    const bool couldAct = (other->metricsFrom != nullptr) == (autoscaler.metricsFrom != nullptr);
    if (couldAct && !other->dryRun && !other->fault && isOlder(*other, autoscaler)) return rivalOf(*other);
  }
  return std::nullopt;
}

std::optional<bool> isWokenByOthers(const Target& target) {
  const Cluster& cluster = target.site->cluster;
  WorkloadName local = target.name;
  local.cluster.clear();
  for (const AutoscalerRecord* other : cluster.scaledObjectsByTarget.at(local)) {
    if (other->keda) return !other->keda->pausedBy.ends_with("paused-replicas");
  }
  for (const AutoscalerRecord* other : cluster.hpasByTarget.at(local)) {
    if (!other->fault && other->policy.minReplicas == 0) return true;
  }
  return std::nullopt;
}

ScaleObservation scaleOf(const Target& target, const std::string& rereadProblem) {
  std::string problem = target.problem.empty() ? rereadProblem : target.problem;
  if (problem.empty() && (target.loading || (target.scalables && !target.replicas)))
    problem = "it has not been read yet";
  // The manager comes from the object's metadata, and says nothing of a scale that is older than that.
  return {.problem = std::move(problem),
          .version = target.version,
          .replicas = target.replicas,
          .manager = target.scaleIsStale ? "" : target.replicasManager,
          .hold = target.hold,
          .release = target.release};
}

pools::Member memberOf(const AutoscalerRecord& autoscaler, std::size_t pool, const Target& target, Time now) {
  return {.workload = {.replicas = target.replicas.value_or(1),
                       .statusReplicas = target.statusReplicas,
                       .revisions = target.revisions,
                       .hasPreview = target.hasPreview,
                       .weightsUnverified = target.weightsUnverified,
                       .selectorProblem = target.selectorProblem,
                       .cacheIsBehind = target.cacheIsBehind,
                       .midRelease = target.midRelease},
          .held = target.hold.isOn(now) && autoscaler.hasPools(),
          .simulatedCpu = autoscaler.simulatedCpu.empty() ? std::nullopt : autoscaler.simulatedCpu[pool]};
}

// Pools in several clusters can have pods of the same form of name. One that has gone is given to the first.
bool isFormerPodOf(const Target& target, const std::vector<Target>& all, std::string_view hash,
                   const std::string& pod) {
  return hasRevision(target, hash) && std::ranges::none_of(all, [&](const Target& other) {
           return &other != &target && other.site && other.name.name == target.name.name &&
                  (other.site->cluster.pods.store.find(other.name.ns, pod) ||
                   (&other < &target && hasRevision(other, hash)));
         });
}

void addSamples(Fleet& fleet, const AutoscalerRecord& autoscaler, const Target& target,
                const std::vector<Target>& targets, std::span<const AnswerPointer> answers, PodClaims* claims,
                autoscaling::Workload& workload, std::vector<SeriesUse>& series) {
  const std::vector<const PodRecord*> pods = podsOf(target, autoscaler);
  workload.pods.reserve(pods.size());
  for (const PodRecord* pod : pods) workload.pods.push_back(pod->model(target.revisionLabel()));
  if (target.isDeployment()) {
    workload.revisions = revisionsOfDeployment(target.name.name, workload.pods);
    workload.midRelease = workload.revisions.size() > 1;
  }
  if (claims && !autoscaler.selectsByOwner && !autoscaler.hasPools() && !autoscaler.dryRun) {
    workload.selectorShared = claims->claim(claimantOf(autoscaler), target, pods);
  } else if (claims) {
    claims->release(claimantOf(autoscaler));
  }
  for (std::size_t index = 0; index < answers.size(); ++index) {
    const autoscaling::Metric& metric = autoscaler.policy.metrics[index];
    const autoscaling::SourceTraits source = fleet.sourceOf(metric, *target.site).traitsOf(metric);
    if (!answers[index]) {
      workload.readings.push_back({.failure = "its pods were not known in time to ask"});
    } else if (metric.query) {
      SeriesUse& use = series.emplace_back(SeriesUse{.metric = index, .answer = answers[index]});
      workload.readings.push_back(readSeries(
          metric, source, target.key(),
          [&](std::string_view hash, const std::string& key) {
            return isFormerPodOf(target, targets, hash, key);
          },
          workload.pods, use));
    } else {
      workload.readings.push_back(readAnswer(*answers[index], metric, source, autoscaler.policy,
                                             target.name.ns, target.selector, workload.pods));
    }
  }
}

}  // namespace

std::string claimantOf(const AutoscalerRecord& autoscaler) {
  return fmt::format("{}/{}", autoscaler.kindName(), autoscaler.meta.key().text());
}

Observation observe(Fleet& fleet, const AutoscalerRecord& autoscaler, const std::vector<Target>& targets,
                    const Evidence& evidence, PodClaims* claims) {
  if (autoscaler.fault) return {.specProblem = autoscaler.fault->what()};
  if (autoscaler.metricsFrom && autoscaler.policy.metrics.empty()) return {};
  Observation observation{.hasMetrics = !evidence.answers.empty()};
  const std::size_t metrics = autoscaler.policy.metrics.size();
  for (std::size_t pool = 0; pool < targets.size(); ++pool) {
    const Target& target = targets[pool];
    if (!target.site) return {.specProblem = target.problem};
    if (!observation.rival) {
      observation.rival = findRival(fleet, autoscaler, target);
      if (observation.rival) observation.rival->wakesFromZero = isWokenByOthers(target);
    }
    if (!observation.scales.emplace_back(scaleOf(target, evidence.problems.at(pool))).problem.empty()) {
      observation.members.push_back({.reachable = false});
      continue;
    }
    pools::Member& member = observation.members.emplace_back(
        memberOf(autoscaler, pool, target, fleet.home().cluster.clock.now()));
    if (observation.hasMetrics)
      addSamples(fleet, autoscaler, target, targets,
                 std::span(evidence.answers).subspan(pool * metrics, metrics), claims, member.workload,
                 observation.series);
    if (target.isDeployment() && member.workload.midRelease)
      observation.scales.back().release = "a rolling update is under way";
  }
  return observation;
}

}  // namespace rollscale
