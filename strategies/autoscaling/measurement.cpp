#include "strategies/autoscaling/measurement.h"

#include "strategies/autoscaling/requests.h"

namespace rollscale::autoscaling {
namespace {

constexpr Duration kCpuInitialization = std::chrono::minutes(5);

// Start-up burns CPU that says nothing about load.
bool isStarting(const PodState& pod, const Sample& sample, Time now) {
  if (pod.ready == PodState::Ready::Unreported || !pod.started) return true;
  const bool unready = pod.ready == PodState::Ready::False;
  if (*pod.started + kCpuInitialization > now) return unready || sample.at < pod.readyChanged + sample.window;
  return unready && !pod.wasReady();
}

}  // namespace

std::optional<Omission> omissionOf(const Policy& policy, const Metric& metric, const PodState& pod,
                                   const std::optional<Sample>& sample, Time now) {
  if (pod.deleting) return Omission::Deleting;
  if (policy.calculation == Calculation::RolloutAware ? pod.hasEnded() : pod.phase == PodState::Phase::Failed)
    return Omission::Ended;
  if (pod.phase == PodState::Phase::Pending) return Omission::Pending;
  if (!sample) return Omission::NoSample;
  if (sample->flaw == Sample::Flaw::Stale) return Omission::StaleSample;
  if (sample->flaw == Sample::Flaw::FromTheFuture) return Omission::FutureSample;
  if (policy.warmUp > Duration::zero() && pod.started && sample->at < *pod.started + policy.warmUp) {
    return Omission::WarmingUp;
  }
  if (metric.isCpu() && isStarting(pod, *sample, now)) return Omission::Starting;
  return std::nullopt;
}

Measurement measure(const Policy& policy, const Metric& metric, const std::vector<Pod>& pods,
                    const Reading& reading, Time now, const Revision* revision) {
  const bool utilization = metric.type == TargetType::Utilization;
  Measurement result;
  for (std::size_t index = 0; index < pods.size(); ++index) {
    const Pod& pod = pods[index];
    if (revision && !revision->owns(pod)) continue;
    const PodRequest request = utilization ? requestOf(pod, metric, policy) : PodRequest{};
    const std::optional<Sample>& sample = reading.perPod.at(index);
    const std::optional<Omission> omission = omissionOf(policy, metric, pod.state, sample, now);
    const bool gone = omission == Omission::Deleting || omission == Omission::Ended;
    // Kubernetes wants a request even of a pod that it then leaves out.
    if (result.failure.empty() && (!gone || policy.calculation == Calculation::Kubernetes))
      result.failure = request.failure;

    Tally tally{.pods = 1, .request = request.amount};
    if (sample && !omission) {
      tally.usage = sample->value;
      result.measured = result.measured + tally;
      result.oldestWindow = std::min(result.oldestWindow, sample->at - sample->window);
      continue;
    }
    result.omitted.push_back(
        {.name = std::string(pod.name), .reason = omission.value_or(Omission::NoSample)});
    if (omission == Omission::Pending || omission == Omission::Starting) {
      result.unready = result.unready + tally;
    } else if (!gone) {
      tally.usage = utilization ? tally.request * std::max<Milli>(100, metric.target) / 100 : metric.target;
      result.missing = result.missing + tally;
    }
  }
  return result;
}

std::int64_t levelOf(const Tally& tally, const Metric& metric) {
  if (metric.type == TargetType::Utilization)
    return tally.request == 0 ? 0 : saturate(tally.usage * 100 / tally.request);
  return tally.pods == 0 ? 0 : saturate(tally.usage / tally.pods);
}

double ratioOf(const Tally& tally, const Metric& metric) {
  return real(levelOf(tally, metric)) / real(metric.target);
}

}  // namespace rollscale::autoscaling
