#pragma once

#include "strategies/autoscaling/proposal.h"
#include "strategies/autoscaling/traffic.h"

// A query shows the mean of its window, in which there may have been other pods and other weights. Taken for
// the present, it would overshoot after a rise, and shrink for traffic that has only moved.
namespace rollscale::autoscaling {

// How far back the pods and the load that it shows can lie.
Duration reachOf(const Query& query);

// How the serving pods and the weights have changed within a query's reach.
struct Turnover {
  Count ready = 0;
  Count readyThroughout = 0;
  // The count at which every pod would have had the traffic of the busiest: at its lowest, now, and at its
  // highest.
  double fewest = 0;
  double present = 0;
  double most = 0;
  bool weightsMoved = false;

  [[nodiscard]] bool isNone() const { return !weightsMoved && readyThroughout == ready && fewest == most; }
  Turnover& operator+=(const Turnover& other);
};
Turnover turnoverIn(const Query& query, const Workload& workload, const TrafficHistory& traffic, Time now);

// Replaces each pod's sample by the least that it can be with the present pods and weights. With no turnover,
// that is its revision's mean. `idle` is the part of a sample that is not thought to follow traffic.
// Returns the rest of them all together.
double bringUpToDate(const Query& query, const Workload& workload, const TrafficHistory& traffic, double idle,
                     Reading& reading, Time now);

// While a figure that adds up climbs, its window is half its length behind the load.
struct Climb {
  double demand = 0;     // in pods at the target
  double trailing = 0;   // its moving mean, which is as far behind again
  double dips = 0.0003;  // the mean square of its falls below that, as parts of it. Noise rises as much.
  Time at;

  void observe(double pods, const Query& query, Time now);
  [[nodiscard]] double rise() const { return demand > 0 ? 1 - (trailing / demand) : 0; }
};
// Raises a proposal to where the load has probably got to. A step looks the same until its window has passed,
// so this goes no further ahead than the tolerance will let stand.
void followClimb(const Climb& climb, Tolerance band, Count current, Proposal& proposal);

// Keeps a proposal to what a window with this turnover can show.
void allowForTurnover(const Metric& metric, const Turnover& turnover, Count current, Proposal& proposal);

}  // namespace rollscale::autoscaling
