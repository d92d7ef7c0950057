#pragma once

#include <optional>
#include <string>
#include <vector>

#include "strategies/autoscaling/workload.h"

namespace rollscale::autoscaling {

// How long a router may take to apply a weight.
inline constexpr Duration kRouterDelay = std::chrono::seconds(35);

// What one revision's pods may have been receiving while a sample was taken, as parts of all the traffic.
struct Exposure {
  double leastPerPod = 0;
  double mostPerPod = 0;
  double likeliestPerPod = 0;  // if the router was prompt
  double share = 0;            // of the whole revision, now
  Count readyPods = 0;
  Count sharingPods = 0;     // those among which the load balancer spreads the same traffic
  bool wasUnrouted = false;  // it had no traffic of ours, so a load test may be all that the sample shows
};

// Remembers where traffic and ready pods were a while ago, because routers and samples lag behind status.
struct TrafficHistory {
  struct Route {
    std::string hash;
    std::optional<double> share;
    Count readyPods = 0;
    bool operator==(const Route&) const = default;
  };
  struct Period {
    std::vector<Route> routes;
    Time podsUntil = Time::max();
    Time weightsUntil = Time::max();
  };

  std::vector<Period> periods;  // the last is the present
  std::optional<Time> movedAt;
  std::optional<Time>
      releasedAt;  // when pods of more than one revision, or of another than now, were last seen

  // `lag` is the longest that a query looks back.
  void observe(const Workload& workload, Duration lag, Time now);
  [[nodiscard]] Exposure exposureIn(const Workload& workload, const Revision& revision, Time start,
                                    Time end) const;
  // Whether a sample that began then may still show earlier weights.
  [[nodiscard]] bool isSettling(Time start) const { return movedAt && start < *movedAt + kRouterDelay; }
};

}  // namespace rollscale::autoscaling
