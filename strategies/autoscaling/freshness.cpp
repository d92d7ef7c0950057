#include "strategies/autoscaling/freshness.h"

#include <algorithm>

namespace rollscale::autoscaling {
namespace {

constexpr Duration kClockSkew = std::chrono::minutes(1);
constexpr Duration kLeastPatience = std::chrono::minutes(2);

std::vector<Sample*> samplesOf(Reading& reading) {
  if (reading.source.scope == Scope::Workload) return {&reading.total};
  std::vector<Sample*> samples;
  samples.reserve(reading.perPod.size() + reading.strays.size());
  for (std::optional<Sample>& sample : reading.perPod) {
    if (sample) samples.push_back(&*sample);
  }
  for (Sample& sample : reading.strays) samples.push_back(&sample);
  return samples;
}

}  // namespace

bool checkFreshness(Reading& reading, Freshness& freshness, Time now) {
  std::vector<Sample*> samples = samplesOf(reading);
  if (!reading.failure.empty() || samples.empty()) return false;
  const auto middle = samples.begin() + (std::ssize(samples) / 2);
  std::ranges::nth_element(samples, middle, {}, &Sample::at);
  const Time stamp = (*middle)->at;
  // Pods come and go, which can move the median of frozen samples a little, either way.
  const bool advanced = !freshness.stamp || stamp > *freshness.stamp || stamp + kClockSkew < *freshness.stamp;
  if (advanced) {
    // An outage looks like one long interval, so the interval may only grow by steps.
    if (freshness.stamp > stamp - kLongestLag && freshness.stamp < stamp) {
      const Duration gap = stamp - *freshness.stamp;
      freshness.interval =
          freshness.interval == Duration::zero() ? gap : std::min(gap, 2 * freshness.interval);
    }
    freshness.stamp = stamp;
    freshness.advancedAt = now;
  }

  const Duration patience = std::max(kLeastPatience, 2 * freshness.interval);
  const bool stopped = now > freshness.advancedAt + patience;
  const Duration lag = freshness.interval > Duration::zero() ? kLongestLag : reading.source.longestLag;
  const Time oldest = std::max(now - lag, std::min(stamp, now) - patience);
  for (Sample* sample : samples) {
    if (sample->at > now + kClockSkew) {
      sample->flaw = Sample::Flaw::FromTheFuture;
    } else if (sample->at < oldest || (stopped && sample->at < *freshness.stamp + patience)) {
      sample->flaw = Sample::Flaw::Stale;
    }
  }
  return advanced;
}

}  // namespace rollscale::autoscaling
