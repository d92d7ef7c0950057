#include "cli/telemetry.h"

#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace rollscale::cli {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;
using MetricLabels = std::vector<prometheus::ClientMetric::Label>;

MetricFamily family(const std::string& name, MetricType type, const std::string& help) {
  return {.name = "rollscale_" + name, .help = help, .type = type};
}

template <typename Number>
void addSample(MetricFamily& to, MetricLabels labels, Number value) {
  prometheus::ClientMetric& metric = to.metric.emplace_back();
  metric.label = std::move(labels);
  metric.gauge.value = metric.counter.value = static_cast<double>(value);
}

void addAutoscalerFamilies(Operator& rollscale, std::vector<MetricFamily>& families) {
  MetricFamily current =
      family("autoscaler_current_replicas", MetricType::Gauge, "The target's count at the last decision.");
  MetricFamily desired =
      family("autoscaler_desired_replicas", MetricType::Gauge, "The count that the last decision chose.");
  MetricFamily held = family("autoscaler_held", MetricType::Gauge,
                             "1 while something keeps the count from following the metrics.");
  MetricFamily gap = family("autoscaler_disagreement_replicas", MetricType::Gauge,
                            "Our count less that of the autoscaler in charge, while only observing.");
  rollscale.autoscalers().forEachDecision([&](const k8s::Key& key, const LastDecision& decision) {
    MetricLabels labels{{"namespace", key.ns}, {"name", key.name}};
    addSample(current, labels, decision.current);
    addSample(desired, labels, decision.desired);
    if (decision.otherAnswer) addSample(gap, labels, decision.desired - *decision.otherAnswer);
    labels.push_back({"reason", *decision.heldBy});
    if (!decision.heldBy->empty()) addSample(held, labels, 1);
  });
  for (MetricFamily* each : {&current, &desired, &held, &gap}) families.push_back(std::move(*each));
}

void addApiFamilies(Operator& rollscale, std::vector<MetricFamily>& families) {
  MetricFamily requests =
      family("api_requests_total", MetricType::Counter, "Requests to API servers. Code 0 means no answer.");
  MetricFamily errors =
      family("api_errors_total", MetricType::Counter, "Requests that failed, other than with 404 or 409.");
  std::uint64_t failed = 0;
  for (const auto& [kind, count] : rollscale.replies()) {
    const k8s::Response reply{.status = kind.second};
    addSample(requests, {{"method", std::string(nameOf(kind.first))}, {"code", std::to_string(kind.second)}},
              count);
    if (!reply.ok() && !reply.notFound() && !reply.conflict()) failed += count;
  }
  addSample(errors, {}, failed);

  std::map<std::string, Duration> outages;
  for (const k8s::Watcher* watcher : rollscale.cluster().watchers()) {
    Duration& longest = outages[watcher->query().resource.qualifiedName()];
    longest = std::max(longest, watcher->outage());
  }
  MetricFamily ages =
      family("cache_age_seconds", MetricType::Gauge, "How long a cache has been without a working watch.");
  for (const auto& [resource, outage] : outages)
    addSample(ages, {{"resource", resource}}, std::chrono::duration<double>(outage).count());
  for (MetricFamily* each : {&requests, &errors, &ages}) families.push_back(std::move(*each));
}

}  // namespace

Telemetry::Telemetry()
    : reactions_(std::make_unique<prometheus::Histogram>(
          prometheus::Histogram::BucketBoundaries{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 15})) {}

Telemetry::~Telemetry() = default;

void Telemetry::observeReaction(Duration time) {
  reactions_->Observe(std::chrono::duration<double>(time).count());
}

std::string Telemetry::render(Operator& rollscale, bool leading) const {
  MetricFamily reactions = family("reaction_seconds", MetricType::Histogram,
                                  "From seeing a Rollout's new count to writing its first ReplicaSet.");
  reactions.metric.push_back(reactions_->Collect());
  MetricFamily leader = family("leader", MetricType::Gauge, "1 while this instance may write.");
  addSample(leader, {}, leading ? 1 : 0);
  MetricFamily depth = family("queue_depth", MetricType::Gauge, "Work that is waiting its turn.");
  addSample(depth, {{"queue", "rollouts"}}, rollscale.rollouts().queueDepth());
  addSample(depth, {{"queue", "autoscalers"}}, rollscale.autoscalers().queueDepth());
  addSample(depth, {{"queue", "requests"}}, rollscale.requestsWaiting());
  MetricFamily lost = family("events_dropped_total", MetricType::Counter, "Events that were not recorded.");
  addSample(lost, {}, rollscale.events().dropped());

  std::vector<MetricFamily> families{reactions, leader, depth, lost};
  addApiFamilies(rollscale, families);
  addAutoscalerFamilies(rollscale, families);
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace rollscale::cli
