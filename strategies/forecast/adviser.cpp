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

std::optional<double> demandOn(const Metric& metric, std::size_t index, const pools::Proposals& proposals,
                               std::span<const pools::Member> members, Time now) {
  const Proposal& proposal = proposals.byMetric[index];
  if (!proposal.failure.empty() || proposals.floor > 0) return std::nullopt;
  if (!metric.isPerPod()) return static_cast<double>(proposal.measured.usage);
  if (proposal.revisions.empty()) {
    double usage = 0;
    for (const pools::Member& member : members)
      usage += usageOfPods(metric, member.workload, member.workload.readings.at(index), now);
    return usage;
  }
  // In a release it is what all the traffic would cost the lightest revision. So neither the extra pods nor a
  // broken canary become history.
  std::optional<double> level;
  for (const autoscaling::RevisionLoad& revision : proposal.revisions) {
    if (revision.estimate) level = std::min(real(revision.estimate->allTraffic), level.value_or(HUGE_VAL));
  }
  if (!level || members.size() > 1) return std::nullopt;
  return *level / real(metric.target) * real(proposals.whole.replicas) * amountAtTarget(metric, proposal);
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

Advice advise(const autoscaling::Policy& policy, std::size_t metric, const pools::Proposals& proposals,
              std::span<const pools::Member> members, Track& track, Time now) {
  if (minuteOf(now) != minuteOf(track.memory.openMinute)) {
    std::optional<Duration> slowest;
    for (const pools::Member& member : members)
      slowest = std::max(slowest, medianStartUp(member.workload.pods));
    track.startUp = slowest.value_or(track.startUp);
  }
  const Metric& followed = policy.metrics[metric];
  // A query shows a change only over its window.
  const Duration horizon = track.startUp + (followed.query ? followed.query->window / 2 : Duration());
  const std::optional<double> demand = demandOn(followed, metric, proposals, members, now);
  if (demand) observe(track.memory, *demand, horizon, now);

  const Outlook outlook = predict(track.memory, horizon, now);
  // The forecast is a level that demand seldom reaches, so the tolerance may be spent on it.
  const double perPod = amountAtTarget(followed, proposals.byMetric[metric]) * toleranceOf(policy).high;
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
