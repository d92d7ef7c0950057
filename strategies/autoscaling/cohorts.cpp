#include "strategies/autoscaling/cohorts.h"

#include <algorithm>

#include "strategies/autoscaling/measurement.h"
#include "strategies/autoscaling/requests.h"

namespace rollscale::autoscaling {
namespace {

constexpr Duration kCohortSpan = std::chrono::seconds(10);
// Custom metrics seldom state their window, and are mostly rates over about this long.
constexpr Duration kUsualWindow = std::chrono::minutes(1);
// No real pod is further than this from its target, and the estimate's squares stay finite.
constexpr double kHighestLevel = 1e6;

struct Sampled {
  std::size_t revision = 0;
  Duration readyFor{};
  PodLevel pod;
  bool withinWarmUpSeconds = false;
};

// A pod that has only flapped is not warming up again.
Time warmsFrom(const PodState& pod) {
  return std::min(pod.readyChanged, pod.started.value_or(pod.readyChanged) + (2 * kLongestWarmUp));
}

std::optional<double> levelOfPod(const Policy& policy, const Metric& metric, const Pod& pod,
                                 const Sample& sample) {
  double atTarget = real(metric.target);
  if (metric.type == TargetType::Utilization) atTarget *= real(requestOf(pod, metric, policy).amount) / 100;
  if (atTarget <= 0) return std::nullopt;
  return std::clamp(real(sample.value) / atTarget, 0.0, kHighestLevel);
}

// A leak shows in a candidate's oldest pods, and adding fresh ones would only hide it in the mean.
void keepOldestOfCandidate(const Workload& workload, std::vector<Sampled>& all) {
  const auto isCandidate = [&](const Sampled& pod) {
    return workload.revisions[pod.revision].role == Revision::Role::Candidate;
  };
  Duration oldest{};
  for (const Sampled& pod : all) oldest = std::max(oldest, isCandidate(pod) ? pod.readyFor : Duration());
  std::erase_if(all, [&](const Sampled& pod) { return isCandidate(pod) && pod.readyFor < oldest * 3 / 4; });
}

void add(const Sampled& pod, std::vector<Cohort>& cohorts) {
  const Duration readyFor = std::min(pod.readyFor, kLongestWarmUp);
  auto cohort = std::ranges::find_if(cohorts, [&](const Cohort& each) {
    return each.revision == pod.revision && std::chrono::abs(each.readyFor - readyFor) < kCohortSpan;
  });
  if (cohort == cohorts.end())
    cohort = cohorts.insert(cohort, {.revision = pod.revision, .readyFor = readyFor});
  cohort->pods.push_back(pod.pod);
}

}  // namespace

double Cohort::level() const {
  double sum = 0;
  for (const PodLevel& pod : pods) sum += pod.level;
  return sum / size();
}

Scrape groupSamples(const Policy& policy, std::size_t metricIndex, const Workload& workload,
                    const TrafficHistory& traffic, Duration scrapeInterval, Time now) {
  const Metric& metric = policy.metrics.at(metricIndex);
  Scrape scrape;
  std::vector<Sampled> all;
  all.reserve(workload.pods.size());
  for (std::size_t index = 0; index < workload.pods.size(); ++index) {
    const Pod& pod = workload.pods[index];
    const std::optional<Sample>& sample = workload.readings.at(metricIndex).perPod.at(index);
    const std::optional<Omission> omission = omissionOf(policy, metric, pod.state, sample, now);
    const auto revision =
        std::ranges::find_if(workload.revisions, [&](const Revision& each) { return each.owns(pod); });
    if ((omission && omission != Omission::WarmingUp) || !pod.state.takesTraffic() ||
        revision == workload.revisions.end() || revision->pinned)
      continue;
    // A query's samples have been brought up to the present.
    const Duration stated = metric.isResource() || metric.query || sample->window > Duration::zero()
                                ? sample->window
                                : kUsualWindow;
    const std::optional<double> level = levelOfPod(policy, metric, pod, *sample);
    if (!level || sample->at - (metric.isMemory() ? Duration() : stated) < pod.state.readyChanged) continue;
    const Duration window = metric.query ? stated : std::max(stated, std::min(scrapeInterval, kUsualWindow));
    scrape.began = std::min(scrape.began, sample->at - window);
    scrape.window = std::max(scrape.window, window);
    all.push_back({.revision = static_cast<std::size_t>(revision - workload.revisions.begin()),
                   .readyFor = sample->at - (stated / 2) - warmsFrom(pod.state),
                   .pod = {.name = static_cast<Count>(std::hash<std::string_view>()(pod.name) & kMaxCount),
                           .level = *level},
                   .withinWarmUpSeconds = omission.has_value()});
  }
  if (all.empty()) return {};

  std::vector<Exposure> exposures;
  exposures.reserve(workload.revisions.size());
  for (const Revision& revision : workload.revisions)
    exposures.push_back(traffic.exposureIn(workload, revision, scrape.began, scrape.began + scrape.window));
  std::erase_if(all, [&](const Sampled& pod) {
    // The pods of a stable revision without traffic show its idle cost.
    const Exposure& exposure = exposures[pod.revision];
    return exposure.wasUnrouted &&
           (exposure.mostPerPod > 0 || workload.revisions[pod.revision].role != Revision::Role::Stable);
  });
  // Pods within warmUpSeconds are looked at only when nothing else shows the load.
  if (std::ranges::any_of(all, [&](const Sampled& pod) {
        return !pod.withinWarmUpSeconds && exposures[pod.revision].leastPerPod > 0;
      }))
    std::erase_if(all, [](const Sampled& pod) { return pod.withinWarmUpSeconds; });
  if (metric.isMemory()) keepOldestOfCandidate(workload, all);
  scrape.hasPodsWithinWarmUp = std::ranges::any_of(all, &Sampled::withinWarmUpSeconds);
  for (const Sampled& pod : all) add(pod, scrape.cohorts);
  for (Cohort& cohort : scrape.cohorts) cohort.exposure = exposures[cohort.revision];
  std::ranges::sort(scrape.cohorts, std::greater(), &Cohort::readyFor);
  return scrape;
}

}  // namespace rollscale::autoscaling
