#include "cli/survey/usage.h"

#include <cmath>

#include "reconciler/records/api_enums.h"
#include "strategies/autoscaling/requests.h"
#include "strategies/autoscaling/start_up.h"

namespace rollscale::cli {
namespace {

using autoscaling::Metric;
using autoscaling::real;
using autoscaling::Workload;

constexpr std::size_t kFewestForSpread = 3;
// Where an HPA reports a percentage of a request that is not in the template, any request will do.
constexpr autoscaling::Milli kAnyRequest = 1'000'000;

std::optional<double> spreadOf(const Workload& workload, const autoscaling::Reading& reading) {
  std::vector<double> logarithms;
  for (std::size_t index = 0; index < reading.perPod.size(); ++index) {
    const std::optional<autoscaling::Sample>& sample = reading.perPod[index];
    if (sample && sample->value > 0 && workload.pods[index].state.takesTraffic())
      logarithms.push_back(std::log(real(sample->value)));
  }
  // The revisions of a release differ for other reasons.
  if (logarithms.size() < kFewestForSpread || workload.midRelease) return std::nullopt;
  const double count = real(std::ssize(logarithms));
  double mean = 0;
  double squares = 0;
  for (const double each : logarithms) mean += each / count;
  for (const double each : logarithms) squares += autoscaling::square(each - mean);
  return std::sqrt(squares / (count - 1));
}

std::optional<std::int64_t> reportedLevel(const Metric& metric, const k8s::Field& status) {
  using enum autoscaling::TargetType;
  const std::string block = fieldOf(metric.source);
  for (const k8s::Field& entry : status["currentMetrics"].items()) {
    const k8s::Field source = entry[block];
    const k8s::Field name = metric.isResource() ? source["name"] : source["metric"]["name"];
    if (name.text() != metric.name || source["container"].text() != metric.container) continue;
    if (metric.type == Utilization) return source["current"]["averageUtilization"].integer(-kMaxCount);
    const auto amount = source["current"][metric.type == Value ? "value" : "averageValue"].quantity();
    return amount ? std::optional(amount->milli()) : std::nullopt;
  }
  return metric.isCpu() && metric.type == Utilization ? status["currentCPUUtilizationPercentage"].integer()
                                                      : std::nullopt;
}

Usage usageOf(const Reasoning& reasoning, std::size_t index, const Written& written, Count replicas) {
  const Metric& metric = reasoning.autoscaler->policy.metrics[index];
  Usage usage{.metric = metric};
  if (metric.isResource()) usage.request = requestOf({.requests = &written.requests}, metric, {}).amount;
  const std::vector<autoscaling::Proposal>& proposals = reasoning.allocation.decision.proposals;
  if (index < proposals.size() && proposals[index].failure.empty() && proposals[index].multiplier > 0) {
    const autoscaling::Tally& pods = proposals[index].measured;
    usage.source = Usage::Source::Metrics;
    // A release has more pods than the count, and one that has just been raised has fewer.
    const bool addsUp = metric.type == autoscaling::TargetType::AverageValue && !metric.isPerPod();
    const Count sharing =
        addsUp ? proposals[index].multiplier : reasoning.observation.members[0].workload.readyPods();
    usage.ratio =
        proposals[index].ratio * (metric.isMemory() || sharing == 0 ? 1 : real(sharing) / real(replicas));
    if (pods.request > 0) usage.request = autoscaling::saturate(pods.request / pods.pods);
  } else if (const std::optional<std::int64_t> level = reportedLevel(metric, k8s::Field(written.status))) {
    usage.source = Usage::Source::HpaStatus;
    usage.ratio = real(std::max<std::int64_t>(*level, 0)) / real(metric.target);
    if (usage.request == 0) usage.request = kAnyRequest;
  }
  return usage;
}

// What was measured goes before what is only assumed.
bool isBusier(const Usage& usage, const Usage& other) {
  const auto rank = [](const Usage& each) {
    return std::pair(each.source != Usage::Source::Assumed, each.ratio);
  };
  return rank(usage) > rank(other);
}

}  // namespace

void measureUsage(const Reasoning& reasoning, const Written& written, Subject& subject) {
  const autoscaling::Policy& policy = reasoning.autoscaler->policy;
  subject.minReplicas = std::max<Count>(policy.minReplicas, 1);
  subject.maxReplicas = policy.maxReplicas;
  const std::vector<pools::Member>& members = reasoning.observation.members;
  const Workload none;
  const Workload& workload = members.empty() ? none : members[0].workload;
  if (subject.replicas < 0) subject.replicas = std::max(workload.readyPods(), subject.minReplicas);
  if (subject.replicas == 0 || subject.minReplicas >= subject.maxReplicas) {
    subject.obstacle = subject.replicas == 0 ? "it has no pods" : "its bounds leave only one count";
    subject.cannotGain = true;
    return;
  }
  subject.startUp = medianStartUp(workload.pods);
  for (std::size_t index = 0; index < policy.metrics.size(); ++index) {
    const Usage usage = usageOf(reasoning, index, written, subject.replicas);
    const Metric& metric = usage.metric;
    if (metric.type == autoscaling::TargetType::Utilization && usage.request == 0) {
      subject.obstacle = "its HPA cannot work, because not all its containers request " + metric.name;
      return;
    }
    std::optional<Usage>& other = metric.isMemory() ? subject.memory : subject.traffic;
    std::optional<Usage>& busiest = metric.isCpu() ? subject.cpu : other;
    if (busiest && !isBusier(usage, *busiest)) continue;
    busiest = usage;
    if (metric.isCpu() && usage.source == Usage::Source::Metrics)
      subject.spread = spreadOf(workload, workload.readings[index]);
  }
}

}  // namespace rollscale::cli
