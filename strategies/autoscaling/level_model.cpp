#include "strategies/autoscaling/level_model.h"

#include <algorithm>

namespace rollscale::autoscaling::model {
namespace {

constexpr double kUsualIdle = 0.17;
// Health checks and the like, in a query of requests.
constexpr double kIdleTraffic = 0.02;
// Memory hardly moves with traffic.
constexpr double kIdlePartOfMemory = 0.9;
constexpr double kIdleMemoryDoubt = 0.2;
// How far a new revision usually is from the last, as parts of each cost.
constexpr double kWorkDifference = 0.35;
constexpr double kIdleDifference = 0.15;
constexpr double kIdleMemoryDifference = 0.3;

}  // namespace

Terms level(std::size_t revision, double trafficPerPod) {
  return {{idleOf(revision), 1}, {workOf(revision), trafficPerPod}};
}

Terms warmUp(Duration readyFor) {
  Terms terms;
  for (std::size_t part = 0; part < kFades.size(); ++part) {
    if (readyFor < kFades[part].length)
      terms.emplace_back(kFirstFade + part, 1 - (minutesIn(readyFor) / minutesIn(kFades[part].length)));
  }
  return terms;
}

double largestWork(const Belief& belief) {
  double largest = 0;
  for (std::size_t revision = 0; idleOf(revision) < belief.mean.size(); ++revision)
    largest = std::max(largest, belief.mean[workOf(revision)]);
  return largest;
}

Belief firstBelief(const Metric& metric, std::span<const Cohort> cohorts) {
  double pods = 0;
  double load = 0;
  double traffic = 0;
  for (const Cohort& cohort : cohorts) {
    pods += cohort.size();
    load += cohort.size() * cohort.level();
    traffic += cohort.size() * cohort.exposure.mostPerPod;
  }
  const double mean = load / pods;
  const bool isTraffic =
      metric.query && metric.query->subject == Query::Subject::Traffic && metric.query->accumulates;
  const double idle = metric.isMemory() ? kIdlePartOfMemory * mean
                                        : std::min(isTraffic ? kIdleTraffic : kUsualIdle, mean / 2);
  Belief belief = Belief::zero(idleOf(1));
  belief.mean[idleOf(0)] = idle;
  belief.mean[workOf(0)] = (mean - idle) * pods / traffic;
  belief.loosen({{idleOf(0), metric.isMemory() ? kIdleMemoryDoubt * mean : idle}});
  belief.loosen({{workOf(0), (mean + 1) * pods / traffic}});
  return belief;
}

Belief withRevisions(const Belief& belief, const Metric& metric, std::span<const Lineage> revisions) {
  std::vector<Terms> sums = unchanged(idleOf(0));
  for (const Lineage& revision : revisions) {
    sums.push_back({{idleOf(revision.from), 1}});
    sums.push_back({{workOf(revision.from), 1}});
  }
  Belief next = belief.transformed(sums);
  const double idleDifference = metric.isMemory() ? kIdleMemoryDifference : kIdleDifference;
  for (std::size_t revision = 0; revision < revisions.size(); ++revision) {
    if (!revisions[revision].isNew) continue;
    next.loosen({{workOf(revision), kWorkDifference * next.mean[workOf(revision)]}});
    next.loosen({{idleOf(revision), idleDifference * next.mean[idleOf(revision)]}});
  }
  return next;
}

}  // namespace rollscale::autoscaling::model
