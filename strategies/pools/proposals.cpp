#include "strategies/pools/proposals.h"

#include <algorithm>

#include "strategies/autoscaling/query_window.h"
#include "strategies/pools/aggregation.h"

namespace rollscale::pools {
namespace {

using autoscaling::Policy;
using autoscaling::Proposal;
using autoscaling::Workload;

constexpr Duration kUnreachableGrace = std::chrono::seconds(60);

Workload outlineOf(const Workload& workload, Count replicas) {
  return {.replicas = replicas,
          .selectorProblem = workload.selectorProblem,
          .selectorShared = workload.selectorShared,
          .cacheIsBehind = workload.cacheIsBehind};
}

class Proposer {
 public:
  Proposer(const Policy& policy, std::span<const Pool> pools, std::span<Member> members, Memory& memory,
           Time now)
      : policy_(policy), pools_(pools), members_(members), memory_(memory), now_(now) {
    memory.pools.resize(pools.size());
    for (std::size_t index = 0; index < pools.size(); ++index) {
      PoolMemory& pool = memory.pools[index];
      pool.lostAt = members[index].reachable ? std::nullopt : std::optional(pool.lostAt.value_or(now));
      if (members[index].reachable) observeWorkload(policy, members[index].workload, pool.workload, now);
      present_ += members[index].workload.replicas;
    }
  }

  Proposals run() {
    if (pools_[0].thresholds) {
      const Workload whole = aggregate(policy_, pools_, members_);
      return {.whole = outlineOf(whole, present_),
              .byMetric = {proposeAsKubernetes(policy_, 0, whole, now_)}};
    }
    return pools_.size() == 1 && members_[0].reachable
               ? proposeForOne(policy_, members_[0].workload, memory_.pools[0].workload, now_)
               : proposeForMany();
  }

 private:
  [[nodiscard]] Count sizeOf(std::size_t index) const { return members_[index].workload.replicas; }

  // During a release each pool's need is judged by its own revisions, and the needs are added up.
  Proposal proposeForAll(std::size_t metric, const Workload& whole, bool releasing) {
    if (releasing && !policy_.metrics[metric].isPerPod())
      return proposeForWholeWorkload(policy_, metric, whole, now_);
    Proposal together = proposeAsKubernetes(policy_, metric, whole, now_);
    Count sum = 0;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (!members_[index].reachable || sizeOf(index) == 0) continue;
      const Proposal part =
          propose(policy_, metric, members_[index].workload, memory_.pools[index].workload, now_);
      if (part.hold && releasing) together.hold = part.hold;
      sum += part.failure.empty() ? part.replicas : sizeOf(index);
      together.revisions.insert(together.revisions.end(), part.revisions.begin(), part.revisions.end());
      if (!part.unresponsiveRevision.empty()) together.unresponsiveRevision = part.unresponsiveRevision;
    }
    if (releasing) {
      together.replicas = sum;
      together.basis = autoscaling::Basis::SumOfPools;
    }
    return together;
  }

  void allowForTurnoverOfAll(const autoscaling::Metric& metric, Count current, Proposal& proposal) const {
    if (!metric.query || current == 0 || policy_.calculation != autoscaling::Calculation::RolloutAware)
      return;
    autoscaling::Turnover turnover;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (members_[index].reachable)
        turnover +=
            turnoverIn(*metric.query, members_[index].workload, memory_.pools[index].workload.traffic, now_);
    }
    allowForTurnover(metric, turnover, current, proposal);
  }

  Proposals proposeForMany() {
    Workload whole = aggregate(policy_, pools_, members_);
    const Count current = present_ == 0 ? 0 : memory_.total.value_or(present_);
    Count unseen = 0;
    bool releasing = false;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (!members_[index].reachable && !isGivenUp(memory_.pools[index], now_)) unseen += sizeOf(index);
      releasing |= isReleasing(policy_, members_[index].workload, memory_.pools[index].workload, now_);
    }
    // Sizes that add up to more than the total are replicas on their way from one pool to another.
    const Count inTransit = std::max<Count>(whole.replicas + unseen - current, 0);
    whole.replicas = std::max<Count>(current - unseen, 0);
    whole.statusReplicas = std::max<Count>(whole.statusReplicas - inTransit, 0);
    std::vector<Proposal> proposals;
    for (std::size_t metric = 0; metric < policy_.metrics.size(); ++metric) {
      Proposal& proposal = proposals.emplace_back(proposeForAll(metric, whole, releasing));
      if (proposal.basis == autoscaling::Basis::SumOfPools) proposal.replicas -= inTransit;
      // Pods that are about to go may be all that keeps the level within the tolerance.
      if (inTransit > 0 && !releasing && policy_.metrics[metric].isPerPod()) {
        const double work = proposal.ratio * autoscaling::real(proposal.measured.pods);
        proposal.replicas =
            std::max(proposal.replicas, autoscaling::roundUp(work / toleranceOf(policy_).high));
      }
      allowForTurnoverOfAll(policy_.metrics[metric], whole.replicas, proposal);
      holdIfPartlyBlind(policy_, metric, whole, now_, proposal);
      proposal.replicas += unseen;
    }
    return {.whole = outlineOf(whole, current),
            .byMetric = std::move(proposals),
            .floor = isPartlyBlind(policy_, members_) ? current : 0};
  }

  const Policy& policy_;
  std::span<const Pool> pools_;
  std::span<const Member> members_;
  Memory& memory_;
  Time now_;
  Count present_ = 0;
};

}  // namespace

Proposals proposeForPools(const Policy& policy, std::span<const Pool> pools, std::span<Member> members,
                          Memory& memory, Time now) {
  Proposals proposals = Proposer(policy, pools, members, memory, now).run();
  proposals.whole.asleep = proposals.whole.replicas == 0 && memory.asleep;
  return proposals;
}

Proposals proposeForOne(const Policy& policy, const Workload& workload, autoscaling::WorkloadMemory& memory,
                        Time now) {
  Proposals proposals{.whole = outlineOf(workload, workload.replicas)};
  proposals.byMetric.reserve(policy.metrics.size());
  for (std::size_t metric = 0; metric < policy.metrics.size(); ++metric)
    proposals.byMetric.push_back(propose(policy, metric, workload, memory, now));
  return proposals;
}

bool isGivenUp(const PoolMemory& pool, Time now) {
  return pool.lostAt && now >= *pool.lostAt + kUnreachableGrace;
}

// An empty pool has no samples to miss.
bool hasFailedIn(const Member& member, const Policy& policy, std::size_t metric) {
  const bool expected = !policy.metrics[metric].isPerPod() || !member.workload.pods.empty();
  return member.reachable && expected && !member.workload.readings[metric].failure.empty();
}

bool isPartlyBlind(const Policy& policy, std::span<const Member> members) {
  return std::ranges::any_of(members, [&](const Member& member) {
    for (std::size_t metric = 0; metric < policy.metrics.size(); ++metric) {
      if (hasFailedIn(member, policy, metric)) return true;
    }
    return !member.reachable || member.workload.cacheIsBehind;
  });
}

}  // namespace rollscale::pools
