#include "strategies/pools/allocation.h"

#include <algorithm>

#include "strategies/autoscaling/query_window.h"
#include "strategies/pools/aggregation.h"
#include "strategies/pools/division.h"

namespace rollscale::pools {
namespace {

using autoscaling::Decision;
using autoscaling::Policy;
using autoscaling::Proposal;
using autoscaling::Workload;

// A step whose pods never become ready must not stop all judgement for ever.
constexpr Duration kLongestStep = std::chrono::minutes(5);

class Allocator {
 public:
  Allocator(const Policy& policy, std::span<const Pool> pools, std::span<Member> members, Memory& memory,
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

  Allocation run() {
    Allocation allocation = pools_[0].thresholds ? byThresholds() : byMetrics();
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (members_[index].held) allocation.steps[index] = {.replicas = sizeOf(index), .cause = Cause::Held};
      if (!members_[index].reachable)
        allocation.steps[index] = {.replicas = sizeOf(index), .cause = Cause::Unreachable};
    }
    return allocation;
  }

 private:
  [[nodiscard]] Count sizeOf(std::size_t index) const { return members_[index].workload.replicas; }

  [[nodiscard]] bool isGivenUp(std::size_t index) const {
    const std::optional<Time> lostAt = memory_.pools[index].lostAt;
    return lostAt && now_ >= *lostAt + kUnreachableGrace;
  }

  // Whether some of the load cannot be seen. An empty pool has no samples to miss.
  [[nodiscard]] bool isPartlyBlind() const {
    return std::ranges::any_of(members_, [&](const Member& member) {
      for (std::size_t metric = 0; member.reachable && metric < policy_.metrics.size(); ++metric) {
        const bool expected = !policy_.metrics[metric].isPerPod() || !member.workload.pods.empty();
        if (expected && !member.workload.readings[metric].failure.empty()) return true;
      }
      return !member.reachable || member.workload.cacheIsBehind;
    });
  }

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
    if (!metric.query || policy_.calculation != autoscaling::Calculation::RolloutAware) return;
    autoscaling::Turnover turnover;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (members_[index].reachable)
        turnover +=
            turnoverIn(*metric.query, members_[index].workload, memory_.pools[index].workload.traffic, now_);
    }
    allowForTurnover(metric, turnover, current, proposal);
  }

  Decision decideForMany() {
    Workload whole = aggregate(policy_, pools_, members_);
    const Count current = present_ == 0 ? 0 : memory_.total.value_or(present_);
    Count unseen = 0;
    bool releasing = false;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (!members_[index].reachable && !isGivenUp(index)) unseen += sizeOf(index);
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
    whole.replicas = current;
    return decide(policy_, whole, std::move(proposals), memory_.history, now_, isPartlyBlind() ? current : 0);
  }

  Decision decideForOne() {
    const Workload& workload = members_[0].workload;
    std::vector<Proposal> proposals;
    proposals.reserve(policy_.metrics.size());
    for (std::size_t metric = 0; metric < policy_.metrics.size(); ++metric) {
      proposals.push_back(propose(policy_, metric, workload, memory_.pools[0].workload, now_));
    }
    return decide(policy_, workload, std::move(proposals), memory_.history, now_);
  }

  [[nodiscard]] std::vector<Step> share(Count total) const {
    std::vector<Pool> bounded(pools_.begin(), pools_.end());
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (members_[index].reachable && !members_[index].held) continue;
      bounded[index].minReplicas = bounded[index].maxReplicas = isGivenUp(index) ? 0 : sizeOf(index);
    }
    const std::vector<Count> shares = divide(total, bounded);

    Count awaited = 0;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (!members_[index].reachable || shares[index] < sizeOf(index)) continue;
      awaited += std::max<Count>(shares[index] - members_[index].workload.readyPods(), 0);
    }
    // A lower maximum applies whatever the metrics say.
    const bool blind =
        std::ranges::any_of(members_, [](const Member& member) { return !member.reachable; }) ||
        (total < policy_.maxReplicas && isPartlyBlind());
    std::vector<Step> steps;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      const Count surplus =
          std::max<Count>(std::min(sizeOf(index), pools_[index].maxReplicas) - shares[index], 0);
      const Count kept = blind ? surplus : std::min(surplus, awaited);
      awaited -= std::min(kept, awaited);
      steps.push_back(
          {.replicas = shares[index] + kept, .cause = kept > 0 ? Cause::AwaitingReceiver : Cause::Share});
    }
    return steps;
  }

  Allocation byMetrics() {
    Allocation allocation{.decision =
                              pools_.size() == 1 && members_[0].reachable ? decideForOne() : decideForMany()};
    const Decision& decision = allocation.decision;
    if (decision.verdict == autoscaling::Verdict::Disabled) {
      allocation.steps.resize(pools_.size());
    } else {
      allocation.steps = share(decision.notBefore ? decision.current : decision.desired);
    }
    return allocation;
  }

  // One step takes effect before the next is judged: its pods are ready, and a sample has begun since.
  [[nodiscard]] Gauge gauge(std::size_t index, bool starting) const {
    const Member& member = members_[index];
    Gauge gauge{.replicas = sizeOf(index),
                .complete = member.reachable,
                .writable = member.reachable && !member.held};
    if (!member.reachable || gauge.replicas == 0) return gauge;
    gauge.complete = member.workload.readyPods() >= gauge.replicas && !member.workload.cacheIsBehind;
    if (starting ||
        (memory_.history.lastWrite && now_ < *memory_.history.lastWrite + autoscaling::kSyncPeriod))
      return gauge;
    gauge.cpu = member.simulatedCpu;
    const autoscaling::Reading& reading = member.workload.readings.at(0);
    if (gauge.cpu || !reading.failure.empty()) return gauge;
    const autoscaling::Measurement cpu =
        measure(policy_, policy_.metrics[0], member.workload.pods, reading, now_);
    gauge.complete &= cpu.missing.pods == 0 && cpu.unready.pods == 0;
    if (cpu.failure.empty() && cpu.measured.request > 0 && cpu.oldestWindow >= memory_.steppedAt) {
      gauge.cpu = std::clamp<Count>(levelOf(cpu.measured, policy_.metrics[0]), 0, kMaxCount);
    }
    return gauge;
  }

  Allocation byThresholds() {
    bool starting = false;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      bool& awaited = memory_.pools[index].starting;
      if (awaited && (members_[index].workload.readyPods() >= sizeOf(index) ||
                      now_ >= memory_.steppedAt + kLongestStep)) {
        awaited = false;
        memory_.steppedAt = now_;
      }
      starting |= awaited;
    }
    std::vector<Gauge> gauges;
    gauges.reserve(pools_.size());
    for (std::size_t index = 0; index < pools_.size(); ++index) gauges.push_back(gauge(index, starting));
    Allocation allocation{
        .decision = {.current = present_, .verdict = autoscaling::Verdict::Thresholds},
        .steps = stepByThresholds(pools_, gauges, policy_.minReplicas, policy_.maxReplicas)};
    for (const Step& step : allocation.steps) allocation.decision.desired += step.replicas;
    allocation.decision.proposals = {
        proposeAsKubernetes(policy_, 0, aggregate(policy_, pools_, members_), now_)};
    return allocation;
  }

  const Policy& policy_;
  std::span<const Pool> pools_;
  std::span<const Member> members_;
  Memory& memory_;
  Time now_;
  Count present_ = 0;
};

}  // namespace

Allocation allocate(const Policy& policy, const Bounds& bounds, std::span<const Pool> pools,
                    std::span<Member> members, Memory& memory, Time now) {
  if (bounds.minimum.replicas == policy.minReplicas && bounds.maximum.replicas == policy.maxReplicas)
    return Allocator(policy, pools, members, memory, now).run();
  Policy bounded = policy;
  bounded.minReplicas = bounds.minimum.replicas;
  bounded.maxReplicas = bounds.maximum.replicas;
  return Allocator(bounded, pools, members, memory, now).run();
}

Count unexplainedSurplus(std::span<const Pool> pools, std::span<const Member> members, Count total) {
  const std::vector<Count> shares = divide(total, pools);
  Count surplus = 0;
  for (std::size_t index = 0; index < pools.size(); ++index) {
    // While a pool is out of reach the others cover for it, and none of them shrinks.
    if (!members[index].reachable) return 0;
    const Count size = members[index].workload.replicas;
    surplus += size > shares[index] ? size - shares[index] : -shares[index];
  }
  return std::max<Count>(surplus, 0);
}

}  // namespace rollscale::pools
