#include "strategies/bounds/bounds.h"

#include <algorithm>
#include <utility>

namespace rollscale::bounds {
namespace {

// Without a memory, pods may be left from a schedule or a pin that ended this long ago.
constexpr Duration kRecently = std::chrono::hours(1);
// There may have been demand while nobody looked.
constexpr Duration kLongestUnseen = std::chrono::minutes(2);

bool isTemporary(const Bound& bound) {
  return bound.origin == Origin::Schedule || bound.origin == Origin::Pin || bound.origin == Origin::Fallback;
}

class Bounder {
 public:
  Bounder(const autoscaling::Policy& policy, const Overrides& overrides, std::span<const pools::Pool> pools,
          const Signals& signals, Memory& memory, Time now)
      : policy_(policy),
        overrides_(overrides),
        pools_(pools),
        signals_(signals),
        memory_(memory),
        now_(now),
        bounds_{.minimum = {.replicas = policy.minReplicas}, .maximum = {.replicas = policy.maxReplicas}} {}

  Bounds run() && {
    applySchedules();
    applyFallback();
    applyPin();
    bounds_.askedMinimum = bounds_.minimum;
    bounds_.askedMaximum = bounds_.maximum;
    const Limits ofPools = limitsOf(pools_);
    confine(ofPools, Origin::Pools);
    confine(overrides_.lender, Origin::Lender);
    allowForLapses(std::min(ofPools.most, overrides_.lender.most));
    if (overrides_.idleAfter) applySleep(*overrides_.idleAfter);
    return std::move(bounds_);
  }

 private:
  void expect(const Change& change) {
    if (!bounds_.next || change.at < bounds_.next->at) bounds_.next = change;
  }

  void applySchedules() {
    memory_.agenda.advance(overrides_.schedules, now_);
    std::optional<Bound> least;
    std::optional<Bound> most;
    for (std::size_t index = 0; index < overrides_.schedules.size(); ++index) {
      const std::optional<Window>& window = memory_.agenda.windows[index];
      if (!window) continue;
      if (!memory_.agenda.isOn(index, now_)) {
        expect({.at = window->from, .kind = Change::Kind::ScheduleStarts, .schedule = index});
        continue;
      }
      expect(bounds_.schedulesOn.emplace_back(
          Change{.at = window->until, .kind = Change::Kind::ScheduleEnds, .schedule = index}));
      const auto raise = [&](std::optional<Bound>& bound, std::optional<Count> replicas) {
        if (replicas && (!bound || *replicas > bound->replicas))
          bound = Bound{.replicas = *replicas, .origin = Origin::Schedule, .schedule = index};
      };
      raise(least, overrides_.schedules[index].minReplicas);
      raise(most, overrides_.schedules[index].maxReplicas);
    }
    Bound& minimum = bounds_.minimum;
    Bound& maximum = bounds_.maximum;
    maximum = most.value_or(maximum);
    minimum = least.value_or(minimum);
    if (minimum.replicas <= maximum.replicas) return;
    if (!least) {
      minimum = maximum;
      return;
    }
    // One schedule's minimum beats another's lower maximum, but not the spec's.
    minimum.replicas = std::min(minimum.replicas, std::max(maximum.replicas, policy_.maxReplicas));
    if (minimum.replicas > maximum.replicas) maximum = minimum;
  }

  void applyFallback() {
    const std::optional<Fallback>& fallback = overrides_.fallback;
    std::optional<Time>& since = memory_.failingSince;
    since = fallback && signals_.metricFailed ? std::optional(since.value_or(now_)) : std::nullopt;
    if (!since || now_ < *since + fallback->after) return;
    bounds_.fallsBackSince = since;
    if (const Count floor = std::min(fallback->replicas, bounds_.maximum.replicas);
        floor > bounds_.minimum.replicas)
      bounds_.minimum = {.replicas = floor, .origin = Origin::Fallback};
  }

  void applyPin() {
    const std::optional<Pin>& pin = overrides_.pin;
    bounds_.pinned = pin && now_ < pin->until;
    if (!bounds_.pinned) return;
    expect({.at = pin->until, .kind = Change::Kind::PinExpires});
    Bound& minimum = bounds_.minimum;
    Bound& maximum = bounds_.maximum;
    if (pin->minReplicas >= minimum.replicas)
      minimum = {.replicas = *pin->minReplicas, .origin = Origin::Pin};
    if (pin->maxReplicas) maximum = {.replicas = *pin->maxReplicas, .origin = Origin::Pin};
    if (minimum.replicas <= maximum.replicas) return;
    minimum = maximum = pin->maxReplicas ? maximum : minimum;
  }

  void confine(const Limits& limits, Origin origin) {
    const auto clamp = [&](Bound& bound, Count low, Count high) {
      if (bound.replicas < low || bound.replicas > high)
        bound = {.replicas = std::clamp(bound.replicas, low, high), .origin = origin};
    };
    clamp(bounds_.minimum, limits.least, limits.highestMinimum);
    clamp(bounds_.maximum, limits.lowestMaximum, limits.most);
  }

  [[nodiscard]] Count recentCeiling() const {
    Count ceiling = 0;
    for (std::size_t index = 0; index < overrides_.schedules.size(); ++index) {
      const Schedule& schedule = overrides_.schedules[index];
      if (!schedule.maxReplicas || memory_.agenda.isOn(index, now_)) continue;
      if (const auto window = windowAt(schedule, now_ - kRecently); window && window->from <= now_)
        ceiling = std::max(ceiling, *schedule.maxReplicas);
    }
    if (const std::optional<Pin>& pin = overrides_.pin; pin && pin->until > now_ - kRecently)
      ceiling = std::max(ceiling, pin->maxReplicas.value_or(pin->minReplicas.value_or(0)));
    return ceiling;
  }

  void allowForLapses(Count most) {
    const Bound& minimum = bounds_.minimum;
    const Bound& maximum = bounds_.maximum;
    if (memory_.floor > minimum.replicas) bounds_.lapsedMinimum = std::min(memory_.floor, signals_.replicas);
    memory_.floor = isTemporary(bounds_.askedMinimum) ? minimum.replicas : 0;

    const Count left =
        std::min({memory_.ceiling ? *memory_.ceiling : recentCeiling(), signals_.replicas, most});
    // Thresholds have no policies to come down by.
    const bool atOnce = (bounds_.pinned && overrides_.pin->maxReplicas) || pools_[0].thresholds;
    bounds_.tolerated = atOnce ? maximum.replicas : std::max(maximum.replicas, left);
    const bool isRaised = isTemporary(bounds_.askedMaximum) || bounds_.tolerated > maximum.replicas;
    memory_.ceiling = isRaised ? bounds_.tolerated : 0;
  }

  [[nodiscard]] bool hasWayToWake() const {
    if (pools_[0].thresholds || overrides_.hasIgnoredSchedule) return false;
    for (std::size_t index = 0; index < overrides_.schedules.size(); ++index) {
      if (memory_.agenda.windows[index] && overrides_.schedules[index].minReplicas > 0) return true;
    }
    return policy_.minReplicas > 0 || !std::ranges::all_of(policy_.metrics, &autoscaling::Metric::isPerPod);
  }

  [[nodiscard]] std::optional<Origin> whyAwake() const {
    if (signals_.hasDemand) return Origin::Demand;
    if (signals_.releasing) return Origin::Release;
    if (!hasWayToWake()) return Origin::NothingToWakeIt;
    if (signals_.asleep) return std::nullopt;
    if (signals_.metricFailed || signals_.partlyUnseen || signals_.replicas == 0) return Origin::Blindness;
    if (policy_.behavior && policy_.behavior->down.select == autoscaling::Rules::Select::Disabled)
      return Origin::ScaleDownDisabled;
    return std::nullopt;
  }

  // Sleeping and waking are bounds too, so neither waits for a window or a rate policy.
  void applySleep(Duration idleAfter) {
    Bound& minimum = bounds_.minimum;
    const std::optional<Idleness> idle = std::exchange(memory_.idle, std::nullopt);
    if (const Count needed = std::min(signals_.neededToWake, bounds_.maximum.replicas);
        signals_.asleep && needed > minimum.replicas)
      minimum = {.replicas = needed, .origin = Origin::Demand};
    if (minimum.replicas > 0) return;
    if (const std::optional<Origin> reason = whyAwake()) {
      minimum = {.replicas = 1, .origin = *reason};
    } else if (!signals_.asleep) {
      memory_.idle = {.since = idle && now_ <= idle->lastSeen + kLongestUnseen ? idle->since : now_,
                      .lastSeen = now_};
      bounds_.sleepsAt = memory_.idle->since + idleAfter;
      if (now_ < *bounds_.sleepsAt) {
        minimum = {.replicas = 1, .origin = Origin::RecentDemand};
      } else {
        bounds_.maximum = {.origin = Origin::Idleness};
        bounds_.tolerated = 0;
      }
    }
  }

  const autoscaling::Policy& policy_;
  const Overrides& overrides_;
  std::span<const pools::Pool> pools_;
  const Signals& signals_;
  Memory& memory_;
  Time now_;
  Bounds bounds_;
};

}  // namespace

// A total that the pools cannot hold would be replicas that never exist.
Limits limitsOf(std::span<const pools::Pool> pools) {
  Count least = 0;
  Count most = 0;
  for (const pools::Pool& pool : pools) {
    least += pool.minReplicas;
    most += pool.maxReplicas;
  }
  return {.least = least, .most = most};
}

Bounds effectiveBounds(const autoscaling::Policy& policy, const Overrides& overrides,
                       std::span<const pools::Pool> pools, const Signals& signals, Memory& memory, Time now) {
  return Bounder(policy, overrides, pools, signals, memory, now).run();
}

Count highestCount(const autoscaling::Policy& policy, const Overrides& overrides, const Memory& memory) {
  return std::max(policy.maxReplicas, std::min(memory.ceiling.value_or(0), overrides.lender.most));
}

}  // namespace rollscale::bounds
