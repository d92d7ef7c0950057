#pragma once

#include <array>
#include <span>

#include "strategies/autoscaling/belief.h"
#include "strategies/autoscaling/cohorts.h"

// Samples are few and noisy, so a release is judged by a small model that all of them refine:
//
//   a pod's level = its revision's idle cost + its revision's work × its part of the traffic + warm-up
//
// A level of 1 is the target. Work is what all the traffic would cost that revision, in pods at the target.
// This file says where each unknown is in a Belief, and what is assumed of it before any sample.
namespace rollscale::autoscaling::model {

// Warm-up is a sum of parts that each fade evenly, over these times from when the pod became ready.
struct Fade {
  Duration length;
  double usualSize = 0;  // where there is any warm-up
};
inline constexpr std::array kFades{Fade{std::chrono::seconds(30), 1.5}, Fade{std::chrono::minutes(1), 1.5},
                                   Fade{std::chrono::minutes(2), 0.75}, Fade{kLongestWarmUp, 0.25}};

inline constexpr std::size_t kTrend = 0;  // how fast the load grows, as a part of itself each minute
inline constexpr std::size_t kFirstFade = 1;
constexpr std::size_t idleOf(std::size_t revision) {
  return kFirstFade + kFades.size() + (2 * revision);
}
constexpr std::size_t workOf(std::size_t revision) {
  return idleOf(revision) + 1;
}

// The level of a revision's pods, once warm, if each had this part of the traffic.
Terms level(std::size_t revision, double trafficPerPod);
Terms warmUp(Duration readyFor);
double largestWork(const Belief& belief);

// Of one revision, with its work left open.
Belief firstBelief(const Metric& metric, std::span<const Cohort> cohorts);

// Where a revision comes from: one that was known, or a new one that is expected to be much like it.
struct Lineage {
  std::size_t from = 0;
  bool isNew = false;
};
Belief withRevisions(const Belief& belief, const Metric& metric, std::span<const Lineage> revisions);

}  // namespace rollscale::autoscaling::model
