#include "reconciler/autoscaler/assessment.h"

#include "reconciler/names.h"
#include "strategies/autoscaling/revisions.h"

namespace rollscale {
namespace {

Restraint yieldTo(const AutoscalerRecord& other) {
  return {.reason = "OtherAutoscaler",
          .message = fmt::format("{} {} scales the same workload, so this only observes", other.kindName(),
                                 other.meta.name),
          // An HPA that has not been looked at yet reports 0.
          .otherAnswer = other.status.desiredReplicas > 0 ? other.status.desiredReplicas : std::nullopt};
}

bool isOlder(const AutoscalerRecord& left, const AutoscalerRecord& right) {
  return std::tie(left.created, left.meta.name) < std::tie(right.created, right.meta.name);
}

const AutoscalerRecord* findRival(Fleet& fleet, const AutoscalerRecord& autoscaler, const Target& target) {
  if (target.site) {
    WorkloadName local = target.name;
    local.cluster.clear();
    for (const auto* index :
         {&target.site->cluster.hpasByTarget, &target.site->cluster.scaledObjectsByTarget}) {
      if (const auto others = index->at(local); !others.empty()) return others.front();
    }
  }
  for (const AutoscalerRecord* other : fleet.home().cluster.autoscalersByTarget.at(target.name)) {
    if (!other->dryRun && !other->fault && isOlder(*other, autoscaler)) return other;
  }
  return nullptr;
}

Count lastKnownSize(const AutoscalerRecord& autoscaler, const pools::Pool& pool) {
  const auto found = std::ranges::find(autoscaler.status.pools, pool.name, &StoredStatus::Pool::name);
  return found == autoscaler.status.pools.end() ? 0 : found->replicas;
}

pools::Member memberOf(const AutoscalerRecord& autoscaler, std::size_t pool, const Target& target,
                       const Evidence& evidence, PodClaims* claims) {
  if (!target.isReadable())
    return {.workload = {.replicas = lastKnownSize(autoscaler, autoscaler.pools[pool])}, .reachable = false};
  pools::Member member{
      .workload = {.replicas = target.replicas.value_or(1),
                   .statusReplicas = target.statusReplicas,
                   .revisions = target.revisions,
                   .hasPreview = target.hasPreview,
                   .weightsUnverified = target.weightsUnverified,
                   .selectorProblem = target.selectorProblem},
      .held = target.held && autoscaler.hasPools(),
      .simulatedCpu = autoscaler.simulatedCpu.empty() ? std::nullopt : autoscaler.simulatedCpu[pool]};
  autoscaling::Workload& workload = member.workload;
  const std::vector<const PodRecord*> pods = podsOf(target, autoscaler);
  workload.pods.reserve(pods.size());
  for (const PodRecord* pod : pods) workload.pods.push_back(pod->model(target.revisionLabel()));
  if (target.isDeployment()) workload.revisions = revisionsOfDeployment(target.name.name, workload.pods);
  if (claims && !autoscaler.selectsByOwner && !autoscaler.hasPools() && !autoscaler.dryRun) {
    workload.selectorShared = claims->claim(claimantOf(autoscaler), target, pods);
  } else if (claims) {
    claims->release(claimantOf(autoscaler));
  }
  for (std::size_t metric = 0; metric < autoscaler.policy.metrics.size(); ++metric) {
    const AnswerPointer& answer = evidence.answers.at(pool).at(metric);
    workload.readings.push_back(
        answer ? readAnswer(*answer, autoscaler.policy.metrics[metric], autoscaler.policy, target.name.space,
                            target.selector, workload.pods)
               : autoscaling::Reading{.failure = "its pods were not known in time to ask"});
  }
  return member;
}

}  // namespace

std::string claimantOf(const AutoscalerRecord& autoscaler) {
  return fmt::format("{}/{}", autoscaler.kindName(), autoscaler.meta.key().text());
}

std::optional<Restraint> findRestraint(Fleet& fleet, const AutoscalerRecord& autoscaler,
                                       const std::vector<Target>& targets) {
  if (autoscaler.kind != AutoscalerRecord::Kind::Autoscaler) return std::nullopt;
  for (const Target& target : targets) {
    if (const AutoscalerRecord* rival = findRival(fleet, autoscaler, target)) return yieldTo(*rival);
  }
  if (autoscaler.dryRun)
    return Restraint{.reason = "DryRun", .message = "spec.dryRun is set, so this only observes"};
  if (autoscaler.held || std::ranges::all_of(targets, &Target::held)) {
    return Restraint{.reason = "Held",
                     .message = fmt::format("the annotation {} stops all writes", names::kHoldAnnotation)};
  }
  return std::nullopt;
}

Assessment assess(Fleet& fleet, const AutoscalerPointer& autoscaler, const Evidence& evidence,
                  pools::Memory& memory, PodClaims* claims) {
  if (autoscaler->fault)
    return {.autoscaler = autoscaler, .problem = autoscaler->fault->what(), .problemReason = "InvalidSpec"};
  Assessment assessment{.autoscaler = autoscaler, .targets = findTargets(fleet, *autoscaler)};
  for (std::size_t pool = 0; pool < assessment.targets.size(); ++pool) {
    Target& target = assessment.targets[pool];
    if (!target.site)
      return {.autoscaler = autoscaler, .problem = target.problem, .problemReason = "InvalidSpec"};
    if (target.problem.empty()) target.problem = evidence.problems.at(pool);
    if (target.problem.empty() && (target.loading || (target.scalables && !target.replicas)))
      target.problem = "it has not been read yet";
    assessment.members.push_back(memberOf(*autoscaler, pool, target, evidence, claims));
  }
  if (std::ranges::none_of(assessment.targets, &Target::isReadable)) {
    return {.autoscaler = autoscaler,
            .problem = assessment.targets[0].problem,
            .problemReason = "FailedGetScale"};
  }
  assessment.restraint = findRestraint(fleet, *autoscaler, assessment.targets);
  if (assessment.restraint || !autoscaler->hasPools()) memory.total.reset();
  assessment.allocation = pools::allocate(autoscaler->policy, autoscaler->pools, assessment.members, memory,
                                          fleet.home().cluster.clock.now());
  return assessment;
}

}  // namespace rollscale
