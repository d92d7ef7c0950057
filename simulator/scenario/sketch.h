#pragma once

#include <vector>

#include "reconciler/records/autoscaler_record.h"
#include "simulator/scenario/yardstick.h"

namespace rollscale::sim {

struct Cost {
  double podHours = 0;
  Duration overloaded{};
};

// When to begin, so that the windows, the rate policies and any forecast have settled by `from`.
Duration runUpTo(Duration from, const AutoscalerRecord& autoscaler);

// A scenario's load and pods with no cluster around them, quick enough to try hundreds of policies on.
//
// The production step decides, but it is shown each metric's total instead of each pod's sample, so the time
// does not grow with the pods. Events are left out. Only play() gives a scenario's exact outcome.
class Sketch {
 public:
  // Throws InputError if the policy is of a kind that cannot be sketched.
  Sketch(const Scenario& scenario, const Contender& present);

  // Of an Autoscaler for the same workload, from `from` to `until`. It stops early once the overload passes
  // `giveUpAt`. It may be called on several threads.
  [[nodiscard]] Cost costOf(const boost::json::value& autoscaler, Duration from, Duration until,
                            Duration giveUpAt = Duration::max()) const;
  // How many times a metric's present target a pod can take before it is overloaded.
  [[nodiscard]] double headroom(std::size_t metric) const { return headrooms_.at(metric); }
  // The fewest pods that are not overloaded for this share of the time before `until`.
  [[nodiscard]] Count podsEnoughFor(double share, Duration until) const;

 private:
  class Play;

  const Scenario& scenario_;
  const PodCosts& costs_;
  autoscaling::Requests requests_;
  double mostRequestsPerPod_ = 0;
  std::vector<double> headrooms_;
  std::vector<double> loadSoFar_;  // the sum over the ticks before each, and over all
  std::vector<float> luck_;        // a standard normal number for each scrape
};

}  // namespace rollscale::sim
