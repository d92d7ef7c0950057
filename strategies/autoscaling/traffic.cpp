#include "strategies/autoscaling/traffic.h"

#include <algorithm>
#include <ranges>

#include "strategies/autoscaling/arithmetic.h"

namespace rollscale::autoscaling {
namespace {

// A change is noticed at the pass after it, which comes just after the scrape that begins the next sample.
constexpr Duration kPassDelay = std::chrono::seconds(2);
constexpr Duration kLongestSample = std::chrono::minutes(5);

}  // namespace

void TrafficHistory::observe(const Workload& workload, Duration lag, Time now) {
  std::vector<Route> routes;
  routes.reserve(workload.revisions.size());
  for (const Revision& revision : workload.revisions) {
    routes.push_back({.hash = revision.hash,
                      .share = revision.trafficShare,
                      .readyPods = std::ranges::count_if(workload.pods, [&](const Pod& pod) {
                        return revision.owns(pod) && pod.state.takesTraffic();
                      })});
  }
  const auto weightsOf = [](const std::vector<Route>& all) {
    return all | std::views::filter([](const Route& route) { return route.share > 0; }) |
           std::views::transform([](const Route& route) { return std::tie(route.hash, route.share); });
  };
  if (routes.size() > 1 || workload.hasPreview) releasedAt = now;
  if (!periods.empty() && periods.back().routes != routes) {
    Period& last = periods.back();
    last.podsUntil = last.weightsUntil = now - kPassDelay;
    if (!std::ranges::equal(weightsOf(last.routes), weightsOf(routes))) movedAt = now;
    if (!last.routes.empty() && !std::ranges::equal(last.routes, routes, {}, &Route::hash, &Route::hash))
      releasedAt = now;
  }
  if (periods.empty() || periods.back().routes != routes) periods.push_back({.routes = std::move(routes)});
  if (workload.weightsUnverified) {
    // Until the router confirms them, the weights from before may still be in force.
    for (Period& period : periods | std::views::take(periods.size() - 1)) {
      if (movedAt && period.weightsUntil >= *movedAt - kPassDelay && period.podsUntil <= *movedAt)
        period.weightsUntil = now - kPassDelay;
    }
    movedAt = now;
  }
  std::erase_if(periods, [&](const Period& period) {
    return period.weightsUntil < now - std::max(kLongestSample, lag + kRouterDelay);
  });
}

Exposure TrafficHistory::exposureIn(const Workload& workload, const Revision& revision, Time start,
                                    Time end) const {
  const bool routed = revision.trafficShare.has_value();
  Exposure exposure;
  double leastShare = 1;
  double mostShare = routed ? 0 : 1;
  Count mostPods = 1;
  for (const Period& period : periods) {
    const auto found = std::ranges::find(period.routes, revision.hash, &Route::hash);
    const Route route = found == period.routes.end() ? Route{.share = 0} : *found;
    if (routed && period.weightsUntil > start - kRouterDelay) {
      leastShare = std::min(leastShare, route.share.value_or(1));
      mostShare = std::max(mostShare, route.share.value_or(1));
    }
    if (period.podsUntil <= start) continue;
    exposure.wasUnrouted |= routed && route.share == 0;
    exposure.readyPods = route.readyPods;
    exposure.sharingPods = 0;
    for (const Route& other : period.routes)
      exposure.sharingPods += !routed || other.hash == revision.hash ? other.readyPods : 0;
    mostPods = std::max(mostPods, exposure.sharingPods);
  }
  // Pods can go and come between two passes, so only those that were ready throughout are sure to have
  // shared.
  Count fewestPods = 0;
  double meanPods = 0;
  for (const Pod& pod : workload.pods) {
    if ((routed && !revision.owns(pod)) || !pod.state.takesTraffic()) continue;
    const bool throughout = pod.state.readyChanged <= start;
    fewestPods += throughout ? 1 : 0;
    if (pod.state.readyChanged < end)
      meanPods += throughout ? 1 : real((end - pod.state.readyChanged).count()) / real((end - start).count());
  }
  exposure.share = revision.trafficShare.value_or(real(exposure.readyPods) /
                                                  real(std::max<Count>(exposure.sharingPods, 1)));
  exposure.likeliestPerPod = revision.trafficShare.value_or(1) / (fewestPods > 0 ? meanPods : real(mostPods));
  exposure.leastPerPod = leastShare / real(mostPods);
  exposure.mostPerPod = mostShare / real(fewestPods > 0 ? fewestPods : mostPods);
  return exposure;
}

}  // namespace rollscale::autoscaling
