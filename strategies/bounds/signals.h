#pragma once

#include <span>

#include "strategies/pools/proposals.h"

namespace rollscale::bounds {

// What the present says to the fallback and to sleep.
struct Signals {
  Count replicas = 0;
  bool asleep = false;  // at a 0 that is ours to leave
  bool metricFailed = false;
  bool partlyUnseen = false;  // such as pods without a sample, or a pool that is out of reach
  bool releasing = false;
  bool hasDemand = false;
  Count neededToWake = 0;
};

Signals signalsOf(const autoscaling::Policy& policy, const pools::Proposals& proposals,
                  std::span<const pools::Member> members);

}  // namespace rollscale::bounds
