#include "strategies/forecast/adviser.h"

#include <algorithm>

#include "strategies/autoscaling/start_up.h"

namespace rollscale::forecast {
namespace {

using autoscaling::Metric;
using autoscaling::Proposal;
using autoscaling::real;
using autoscaling::Workload;

// Status is written at least every half hour while anything moves.
constexpr Duration kLifeOfAdvice = std::chrono::minutes(35);
constexpr Duration kTimeToUndoAnEdit = std::chrono::minutes(15);
// Of the target. Nearer to it, a small error in the idle cost is a large one in the demand.
constexpr double kHighestIdleCost = 0.6;

// What one pod uses at the target, or 0 if that is not known.
double amountAtTarget(const Metric& metric, const Proposal& proposal) {
  if (metric.type != autoscaling::TargetType::Utilization) return real(metric.target);
  return real(metric.target) / 100 * static_cast<double>(proposal.measured.request) /
         real(std::max<Count>(proposal.measured.pods, 1));
}

// Warm-up must not be learned as demand, or the forecast would call for more young pods. So a young pod's CPU
// counts for no more than the old ones' mean, and only once their samples show that it shares their load. An
// old pod without a sample counts as that mean.
double usageOfPods(const Metric& metric, const Workload& workload, const autoscaling::Reading& reading,
                   Time now) {
  double old = 0;
  double oldSampled = 0;
  double oldUsage = 0;
  Time oldSamplesBegan = now;
  std::vector<std::pair<Time, double>> young;
  for (std::size_t index = 0; index < reading.perPod.size(); ++index) {
    const autoscaling::PodState& pod = workload.pods[index].state;
    const std::optional<autoscaling::Sample>& sample = reading.perPod[index];
    if (!pod.takesTraffic()) continue;
    const bool isOld = now >= pod.readyChanged + autoscaling::kLongestWarmUp;
    old += isOld ? 1 : 0;
    if (!sample || sample->flaw != autoscaling::Sample::Flaw::None) continue;
    if (isOld) {
      ++oldSampled;
      oldUsage += real(sample->value);
      oldSamplesBegan = std::min(oldSamplesBegan, sample->at - sample->window);
    } else {
      young.emplace_back(pod.readyChanged, real(sample->value));
    }
  }
  const double mean = oldUsage / std::max(oldSampled, 1.0);
  const bool mayWarmUp = metric.measuresCpu() && oldSampled > 0;
  double usage = mean * old;
  for (const auto& [readyAt, value] : young)
    usage += mayWarmUp ? std::min(value, readyAt <= oldSamplesBegan ? mean : 0) : value;
  return usage;
}

// Each pod adds its idle cost to the usage, so the forecast's own pods would look like more demand. This is
// the usage on as many pods as the load needs.
double onPodsNeeded(double usage, Count pods, double idleCost, double atTarget) {
  const double idle = std::min(idleCost, kHighestIdleCost);
  return std::max(usage - (idle * atTarget * real(pods)), 0.0) / (1 - idle);
}

// In a release it is what all the traffic would cost the lightest revision. So neither the extra pods nor a
// broken canary become history.
std::optional<double> demandInRelease(const Metric& metric, const Proposal& proposal, Count replicas) {
  const double atTarget = amountAtTarget(metric, proposal);
  std::optional<double> least;
  for (const autoscaling::RevisionLoad& revision : proposal.revisions) {
    if (!revision.estimate) continue;
    const double usage =
        real(revision.estimate->allTraffic) / real(metric.target) * real(replicas) * atTarget;
    least =
        std::min(onPodsNeeded(usage, replicas, real(revision.estimate->idle) / real(metric.target), atTarget),
                 least.value_or(HUGE_VAL));
  }
  return least;
}

std::optional<double> demandIn(const Present& present, Time now) {
  const Metric& metric = present.policy.metrics[present.metric];
  const Proposal& proposal = present.proposals.byMetric[present.metric];
  if (!proposal.failure.empty() || isPartlyBlind(present.policy, present.members)) return std::nullopt;
  if (!metric.isPerPod()) return static_cast<double>(proposal.measured.usage);
  // So many pods may be idle that their cost would drown the load.
  if (present.isPinnedUp) return std::nullopt;
  if (!proposal.revisions.empty())
    return present.members.size() == 1 ? demandInRelease(metric, proposal, present.proposals.whole.replicas)
                                       : std::nullopt;
  double demand = 0;
  for (std::size_t pool = 0; pool < present.members.size(); ++pool) {
    const Workload& workload = present.members[pool].workload;
    const std::vector<autoscaling::MetricMemory>& known = present.learned[pool].workload.metrics;
    demand += onPodsNeeded(usageOfPods(metric, workload, workload.readings.at(present.metric), now),
                           workload.readyPods(),
                           present.metric < known.size() ? idleCostIn(known[present.metric].estimate) : 0,
                           amountAtTarget(metric, proposal));
  }
  return demand;
}

// The last day is left out, so that whatever the forecast's own pods add to the demand cannot lift its limit
// in turn.
double earlierPeak(Track& track, Time now) {
  const Minute minute = minuteOf(now);
  if (std::abs(minute - track.peakReadAt) >= kHour) {
    track.peakReadAt = minute;
    track.peak = stretchOf(track.memory.history, minute + 1 - kHistoryMinutes, kHistoryMinutes - kDay + kHour)
                     .value_or(Stretch())
                     .peak;
  }
  return track.peak;
}

Advice::State stateOf(Standing standing) {
  switch (standing) {
    case Standing::Learning: return Advice::State::Learning;
    case Standing::Trusted: return Advice::State::Trusted;
    case Standing::NoBetterThanReaction: return Advice::State::NoBetterThanReaction;
    case Standing::NoRecentDemand: break;
  }
  return Advice::State::NoRecentDemand;
}

}  // namespace

bool followsLoad(const Metric& metric) {
  return !metric.isMemory() && metric.type != autoscaling::TargetType::Value;
}

std::optional<std::size_t> metricToForecast(const autoscaling::Policy& policy) {
  const auto found = std::ranges::find_if(policy.metrics, followsLoad);
  return found == policy.metrics.end() ? std::nullopt
                                       : std::optional<std::size_t>(found - policy.metrics.begin());
}

bool follow(const std::string& subject, Track& track, Time now) {
  if (track.subject == subject) {
    track.otherSubjectSince.reset();
    return true;
  }
  track.otherSubjectSince = track.otherSubjectSince.value_or(now);
  if (!track.subject.empty() && now < *track.otherSubjectSince + kTimeToUndoAnEdit) return false;
  track = {.subject = subject};
  return true;
}

Advice advise(const Present& present, Track& track, Time now) {
  if (minuteOf(now) != minuteOf(track.memory.openMinute)) {
    std::optional<Duration> slowest;
    for (const pools::Member& member : present.members)
      slowest = std::max(slowest, medianStartUp(member.workload.pods));
    track.startUp = slowest.value_or(track.startUp);
  }
  const Metric& metric = present.policy.metrics[present.metric];
  // A query shows a change only over its window.
  const Duration horizon = track.startUp + (metric.query ? metric.query->window / 2 : Duration());
  const std::optional<double> demand = demandIn(present, now);
  if (demand) observe(track.memory, *demand, horizon, now);

  Outlook outlook = predict(track.memory, horizon, now);
  const double tolerance = toleranceOf(present.policy).high;
  if (outlook.standing == Standing::Trusted && outlook.demand &&
      std::ssize(track.memory.history) == kHistoryMinutes)
    outlook.demand = std::min(*outlook.demand, tolerance * earlierPeak(track, now));
  // The forecast is a level that demand seldom reaches, so the tolerance may be spent on it.
  const double perPod = amountAtTarget(metric, present.proposals.byMetric[present.metric]) * tolerance;
  const auto inPods = [&](std::optional<double> amount) {
    return amount && perPod > 0 ? std::optional(autoscaling::roundUp(*amount / perPod)) : std::nullopt;
  };
  Advice advice{
      .state = stateOf(outlook.standing),
      .at = now,
      .horizon = horizon,
      .ahead = inPods(outlook.demand),
      .expected = inPods(outlook.expectedNow),
      .actual = inPods(demand),
      .learningLeft = outlook.learningLeft,
      .errorRatio = outlook.scores.reaction > 0 ? outlook.scores.forecast / outlook.scores.reaction : 1};
  if (advice.state == Advice::State::Trusted) advice.floor = advice.ahead.value_or(0);
  return advice;
}

std::optional<Advice> carriedOver(const std::optional<Advice>& published, Count replicas, Time now) {
  if (!published || now > published->at + kLifeOfAdvice) return std::nullopt;
  Advice advice = *published;
  advice.floor = advice.state == Advice::State::Trusted ? std::min(advice.ahead.value_or(0), replicas) : 0;
  return advice;
}

}  // namespace rollscale::forecast
