#pragma once

#include <span>
#include <vector>

#include "strategies/autoscaling/cohorts.h"

namespace rollscale::autoscaling {

// How far pods that should be alike are from each other, as a part of their level. Noise averages out over
// scrapes. Skew, a pod's lasting share of the traffic, does not.
struct Scatter {
  // A variance in which older scrapes count for less.
  struct Fading {
    double squares = 0;
    double degrees = 0;
    void add(std::span<const double> values);
  };

  std::vector<PodLevel> last;  // of a few pods
  Fading between;              // pods in one scrape
  Fading drift;                // pods' changes from one scrape to the next

  void learn(std::span<const Cohort> cohorts);
  [[nodiscard]] double noise() const;
  [[nodiscard]] double skew() const;
};

}  // namespace rollscale::autoscaling
