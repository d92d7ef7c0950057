#include "strategies/autoscaling/behavior.h"

#include <algorithm>

#include "strategies/autoscaling/arithmetic.h"

namespace rollscale::autoscaling {
namespace {

constexpr Duration kDefaultDownWindow = std::chrono::minutes(5);

Count changeWithin(const std::vector<ScaleEvent>& events, Duration period, Time now) {
  Count change = 0;
  for (const ScaleEvent& event : events) change += now - event.at < period ? event.change : 0;
  return change;
}

Count reachOf(const Rate& rate, bool up, Count current, const History& history, Time now) {
  if (!up && history.unrecordedChange && now - *history.unrecordedChange < rate.period) return current;
  const Count base =
      current - changeWithin(history.ups, rate.period, now) + changeWithin(history.downs, rate.period, now);
  if (rate.unit == Rate::Unit::Pods) return up ? base + rate.value : base - rate.value;
  const double fraction = real(rate.value) / 100;
  return up ? roundUp(real(base) * (1 + fraction)) : toCount(real(base) * (1 - fraction));
}

struct Reach {
  Count replicas = 0;
  std::optional<Rate> rate;
};

Reach furthestAllowed(const Rules& rules, bool up, Count current, const History& history, Time now) {
  Reach chosen{.replicas = current};
  if (rules.select == Rules::Select::Disabled) return chosen;
  const bool wantsHigher = up == (rules.select == Rules::Select::Max);
  for (const Rate& rate : rules.rates) {
    const Count reach = reachOf(rate, up, current, history, now);
    if (!chosen.rate || (wantsHigher ? reach > chosen.replicas : reach < chosen.replicas)) {
      chosen = {.replicas = reach, .rate = rate};
    }
  }
  chosen.replicas = up ? std::max(chosen.replicas, current) : std::min(chosen.replicas, current);
  return chosen;
}

Normalized limitUp(const Policy& policy, Count stabilized, const Reach& reach) {
  if (stabilized <= std::min(policy.maxReplicas, reach.replicas))
    return {.stabilized = stabilized, .replicas = stabilized};
  if (policy.maxReplicas <= reach.replicas) {
    return {.stabilized = stabilized, .replicas = policy.maxReplicas, .limit = Limit::TooManyReplicas};
  }
  return {
      .stabilized = stabilized, .replicas = reach.replicas, .limit = Limit::ScaleUpLimit, .rate = reach.rate};
}

Normalized limitDown(const Policy& policy, Count stabilized, const Reach& reach) {
  if (stabilized >= std::max(policy.minReplicas, reach.replicas))
    return {.stabilized = stabilized, .replicas = stabilized};
  if (policy.minReplicas >= reach.replicas) {
    return {.stabilized = stabilized, .replicas = policy.minReplicas, .limit = Limit::TooFewReplicas};
  }
  return {.stabilized = stabilized,
          .replicas = reach.replicas,
          .limit = Limit::ScaleDownLimit,
          .rate = reach.rate};
}

// An old peak does more than hold here: it goes on scaling up.
Normalized normalizeByDefault(const Policy& policy, Count current, Count proposed, const History& history) {
  Count stabilized = proposed;
  for (const Recommendation& earlier : history.recommendations)
    stabilized = std::max(stabilized, earlier.replicas);
  if (stabilized < policy.minReplicas) return limitDown(policy, stabilized, {});
  return limitUp(policy, stabilized, {.replicas = std::max<Count>(2 * current, 4)});
}

Normalized normalizeByBehavior(const Policy& policy, const Behavior& behavior, Count current, Count proposed,
                               const History& history, Time now) {
  Count lowest = proposed;
  Count highest = proposed;
  for (const Recommendation& earlier : history.recommendations) {
    if (now - earlier.at < behavior.up.window) lowest = std::min(lowest, earlier.replicas);
    if (now - earlier.at < behavior.down.window) highest = std::max(highest, earlier.replicas);
  }
  const Count stabilized = std::min(std::max(current, lowest), highest);
  if (stabilized > current)
    return limitUp(policy, stabilized, furthestAllowed(behavior.up, true, current, history, now));
  if (stabilized < current) {
    return limitDown(policy, stabilized, furthestAllowed(behavior.down, false, current, history, now));
  }
  return {.stabilized = current, .replicas = current};
}

}  // namespace

Normalized normalize(const Policy& policy, Count current, Count proposed, History& history, Time now) {
  const Duration kept = policy.behavior ? std::max(policy.behavior->up.window, policy.behavior->down.window)
                                        : kDefaultDownWindow;
  std::erase_if(history.recommendations,
                [&](const Recommendation& earlier) { return now - earlier.at > kept; });
  const Normalized result =
      policy.behavior ? normalizeByBehavior(policy, *policy.behavior, current, proposed, history, now)
                      : normalizeByDefault(policy, current, proposed, history);
  // Of equal recommendations in a row only the last can matter, since it is the last to expire.
  if (!history.recommendations.empty() && history.recommendations.back().replicas == proposed)
    history.recommendations.pop_back();
  history.recommendations.push_back({.at = now, .replicas = proposed});
  return result;
}

// Kubernetes reuses the slot of an outdated event, which the other direction's longer periods then miss.
void recordScale(const Policy& policy, Count from, Count to, History& history, Time now) {
  if (!policy.behavior || from == to) return;
  std::vector<ScaleEvent>& events = to > from ? history.ups : history.downs;
  Duration longest{};
  for (const Rate& rate : (to > from ? policy.behavior->up : policy.behavior->down).rates) {
    longest = std::max(longest, rate.period);
  }
  ScaleEvent* slot = nullptr;
  for (ScaleEvent& event : events) {
    event.outdated |= now - event.at > longest;
    if (event.outdated) slot = &event;
  }
  *(slot ? slot : &events.emplace_back()) = {.at = now, .change = std::abs(to - from)};
}

}  // namespace rollscale::autoscaling
