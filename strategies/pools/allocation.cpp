#include "strategies/pools/allocation.h"

#include <algorithm>

#include "strategies/pools/division.h"

namespace rollscale::pools {
namespace {

using autoscaling::Decision;
using autoscaling::Policy;

// A step whose pods never become ready must not stop all judgement for ever.
constexpr Duration kLongestStep = std::chrono::minutes(5);

class Allocator {
 public:
  Allocator(const Policy& policy, Count ceiling, std::span<const Pool> pools, std::span<const Member> members,
            Proposals proposals, Memory& memory, Time now)
      : policy_(policy),
        ceiling_(ceiling),
        pools_(pools),
        members_(members),
        proposals_(std::move(proposals)),
        memory_(memory),
        now_(now) {}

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

  [[nodiscard]] std::vector<Step> share(Count total) const {
    std::vector<Pool> bounded;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (members_[index].reachable && !members_[index].held) continue;
      if (bounded.empty()) bounded.assign(pools_.begin(), pools_.end());
      bounded[index].minReplicas = bounded[index].maxReplicas =
          isGivenUp(memory_.pools[index], now_) ? 0 : sizeOf(index);
    }
    const std::vector<Count> shares = divide(total, bounded.empty() ? pools_ : bounded);

    Count awaited = 0;
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (!members_[index].reachable || shares[index] < sizeOf(index)) continue;
      awaited += std::max<Count>(shares[index] - members_[index].workload.readyPods(), 0);
    }
    // A lower maximum applies whatever the metrics say.
    const bool blind =
        std::ranges::any_of(members_, [](const Member& member) { return !member.reachable; }) ||
        (total < policy_.maxReplicas && isPartlyBlind(policy_, members_));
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
    Allocation allocation{.decision = decide(policy_, proposals_.whole, std::move(proposals_.byMetric),
                                             memory_.history, now_,
                                             {.floor = proposals_.floor, .ceiling = ceiling_})};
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
        .decision = {.current = proposals_.whole.replicas,
                     .verdict = autoscaling::Verdict::Thresholds,
                     .proposals = std::move(proposals_.byMetric)},
        .steps = stepByThresholds(pools_, gauges, policy_.minReplicas, policy_.maxReplicas)};
    for (const Step& step : allocation.steps) allocation.decision.desired += step.replicas;
    return allocation;
  }

  const Policy& policy_;
  Count ceiling_;
  std::span<const Pool> pools_;
  std::span<const Member> members_;
  Proposals proposals_;
  Memory& memory_;
  Time now_;
};

}  // namespace

Allocation allocate(const Policy& policy, const bounds::Bounds& bounds, std::span<const Pool> pools,
                    std::span<const Member> members, Proposals proposals, Memory& memory, Time now) {
  if (bounds.lapsedMinimum)
    memory.history.recommendations.push_back({.at = now, .replicas = *bounds.lapsedMinimum});
  std::optional<Policy> bounded;
  if (bounds.minimum.replicas != policy.minReplicas || bounds.tolerated != policy.maxReplicas) {
    bounded.emplace(policy).minReplicas = bounds.minimum.replicas;
    bounded->maxReplicas = bounds.tolerated;
  }
  const Count ceiling = bounds.tolerated > bounds.maximum.replicas ? bounds.maximum.replicas : kMaxCount;
  return Allocator(bounded ? *bounded : policy, ceiling, pools, members, std::move(proposals), memory, now)
      .run();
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
