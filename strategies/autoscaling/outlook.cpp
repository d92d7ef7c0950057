#include "strategies/autoscaling/outlook.h"

#include <algorithm>

#include "strategies/autoscaling/arithmetic.h"

namespace rollscale::autoscaling {
namespace {

constexpr double kMostTrendAhead = 0.33;
constexpr double kMostOfJumpUnseen = 0.3;
// A rise beyond this in the scrape before shows that a jump had begun, so this one shows the rest of it.
constexpr double kTellingRise = 0.15;
constexpr double kLargestUsualJump = 2.5;

Duration startUpOfNewest(const Workload& workload) {
  Duration startUp{};
  Time newest;
  for (const Pod& pod : workload.pods) {
    if (!pod.state.isServing() || pod.state.started <= newest) continue;
    newest = *pod.state.started;
    startUp = std::clamp<Duration>(pod.state.readyChanged - newest, {}, std::chrono::minutes(2));
  }
  return startUp;
}

// A sample is a mean over its window, so the first to show a jump shows only a part. Where the next is soon
// to come, it is cheaper to wait for it.
double unseenPartOfJump(const Workload& workload, const Scrape& scrape, const LoadEstimate& estimate) {
  if (estimate.rises[0] >= kTellingRise) return 0;
  const double rise = std::max(estimate.rises[1] - (noiseOfMean(estimate, workload.replicas) / 2), 0.0);
  return slownessOf(scrape) *
         std::clamp(std::min(2 * rise, (kLargestUsualJump / (1 + rise)) - 1), 0.0, kMostOfJumpUnseen);
}

}  // namespace

double noiseOfMean(const LoadEstimate& estimate, Count replicas) {
  return estimate.scatter.noise() / std::sqrt(real(replicas));
}

double slownessOf(const Scrape& scrape) {
  return std::clamp((minutesIn(scrape.window) / minutesIn(kSyncPeriod)) - 1, 0.0, 1.0);
}

double growthAhead(const Workload& workload, const Scrape& scrape, const LoadEstimate& estimate) {
  const double trend = estimate.belief.of({{model::kTrend, 1}}).shifted(-0.2);
  const double climb =
      trend * minutesIn(startUpOfNewest(workload) + kSyncPeriod + std::max(scrape.window, kSyncPeriod));
  return 1 + std::max(unseenPartOfJump(workload, scrape, estimate), std::clamp(climb, 0.0, kMostTrendAhead));
}

}  // namespace rollscale::autoscaling
