#include "strategies/pools/thresholds.h"

#include <algorithm>

namespace rollscale::pools {
namespace {

class ThresholdStepper {
 public:
  ThresholdStepper(std::span<const Pool> pools, std::span<const Gauge> gauges)
      : pools_(pools), gauges_(gauges) {
    for (const Gauge& gauge : gauges) {
      const bool judged = gauge.cpu || gauge.replicas == 0;
      steps_.push_back(
          {.replicas = gauge.replicas, .cause = judged ? Cause::WithinThresholds : Cause::Settling});
      total_ += gauge.replicas;
    }
  }

  std::vector<Step> run(Count least, Count most) && {
    bringInsideBounds(least, most);
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      if (isOver(index, 0, gauges_[index].replicas)) grow(index, most);
    }
    // Load moves between pools, so only one shrinks at a time, and only when all can be seen.
    for (std::size_t index = pools_.size(); index > 0 && isCalm(); --index) shrink(index - 1, least);
    return std::move(steps_);
  }

 private:
  [[nodiscard]] Thresholds limits(std::size_t index) const {
    return pools_[index].thresholds.value_or(Thresholds{});
  }
  [[nodiscard]] bool hasMoved(std::size_t index) const {
    return steps_[index].replicas != gauges_[index].replicas;
  }

  void set(std::size_t index, Count replicas, Cause cause) {
    const Pool& pool = pools_[index];
    replicas = std::clamp(replicas, pool.minReplicas, pool.maxReplicas);
    if (!gauges_[index].writable || replicas == steps_[index].replicas) return;
    total_ += replicas - steps_[index].replicas;
    steps_[index] = {.replicas = replicas, .cause = cause};
  }

  void bringInsideBounds(Count least, Count most) {
    for (std::size_t index = 0; index < pools_.size(); ++index)
      set(index, steps_[index].replicas, Cause::Bounds);
    for (std::size_t index = 0; index < pools_.size() && total_ < least; ++index) {
      set(index, steps_[index].replicas + least - total_, Cause::Bounds);
    }
    for (std::size_t index = pools_.size(); index > 0 && total_ > most; --index) {
      set(index - 1, steps_[index - 1].replicas - (total_ - most), Cause::Bounds);
    }
  }

  // Whether the pool's load, and `extraLoad` with it, would be over its threshold on that many pods.
  // Percentages are rounded down, so each may stand for almost one more.
  [[nodiscard]] bool isOver(std::size_t index, Count extraLoad, Count pods) const {
    const std::optional<Count> cpu = gauges_[index].cpu;
    const std::optional<Count> ceiling = limits(index).cpuMax;
    return cpu && ceiling && ((*cpu + 1) * gauges_[index].replicas) + extraLoad > (*ceiling + 1) * pods;
  }

  void grow(std::size_t source, Count most) {
    std::optional<std::size_t> index = source;
    while (index && (gauges_[*index].replicas >= pools_[*index].maxReplicas || !gauges_[*index].writable)) {
      index = pools_[*index].burstInto;
    }
    if (index != source && !hasMoved(source)) steps_[source].cause = Cause::Full;
    if (!index || hasMoved(*index) || total_ >= most) return;
    set(*index, gauges_[*index].replicas + std::min(limits(*index).scaleBy, most - total_),
        index == source ? Cause::AboveThreshold : Cause::Burst);
  }

  [[nodiscard]] bool isCalm() const {
    for (std::size_t index = 0; index < pools_.size(); ++index) {
      const Gauge& gauge = gauges_[index];
      if (hasMoved(index) || !gauge.complete || (!gauge.cpu && gauge.replicas > 0)) return false;
    }
    return true;
  }

  [[nodiscard]] bool burstsInto(std::size_t from, std::size_t to) const {
    std::optional<std::size_t> next = pools_[from].burstInto;
    while (next && next != to) next = pools_[*next].burstInto;
    return next.has_value();
  }

  // The load that the pool sheds falls on its own remaining pods, or goes back to the pools that burst into
  // it.
  [[nodiscard]] bool mayShed(std::size_t index, Count pods, Count cpu) const {
    const Count remaining = gauges_[index].replicas - pods;
    bool fed = false;
    for (std::size_t feeder = 0; feeder < pools_.size(); ++feeder) {
      if (!burstsInto(feeder, index) || gauges_[feeder].replicas == 0) continue;
      fed = true;
      const bool full = gauges_[feeder].replicas >= pools_[feeder].maxReplicas;
      if (full && isOver(feeder, (cpu + 1) * pods, gauges_[feeder].replicas)) return false;
    }
    // An empty pool has no CPU to measure, so only a burst could bring it back.
    return remaining == 0 ? fed : !isOver(index, 0, remaining);
  }

  void shrink(std::size_t index, Count least) {
    const std::optional<Count> cpu = gauges_[index].cpu;
    const std::optional<Count> floor = limits(index).cpuMin;
    if (!cpu || !floor || *cpu >= *floor) return;
    const Count replicas = gauges_[index].replicas;
    const Count most =
        std::min({limits(index).scaleBy, replicas - pools_[index].minReplicas, total_ - least});
    Count pods = most;
    while (pods > 0 && !mayShed(index, pods, *cpu)) --pods;
    if (pods > 0) {
      set(index, replicas - pods, Cause::BelowThreshold);
    } else if (most > 0) {
      steps_[index].cause = Cause::WouldOverload;
    }
  }

  std::span<const Pool> pools_;
  std::span<const Gauge> gauges_;
  std::vector<Step> steps_;
  Count total_ = 0;
};

}  // namespace

std::vector<Step> stepByThresholds(std::span<const Pool> pools, std::span<const Gauge> gauges, Count least,
                                   Count most) {
  return ThresholdStepper(pools, gauges).run(least, most);
}

}  // namespace rollscale::pools
