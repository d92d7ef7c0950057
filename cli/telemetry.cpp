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

// Adds a sample with these labels, besides the Autoscaler's own.
using AddSample = std::function<void(MetricLabels, double)>;

struct AutoscalerGauge {
  const char* name;
  const char* help;
  std::function<void(const LastDecision&, const AddSample&)> sample;
};

// Two metrics can have one name, so their position tells them apart.
MetricLabels labelsOfMetric(const LastDecision& decision, std::size_t index) {
  return {{"metric", *decision.metrics[index].name}, {"index", std::to_string(index)}};
}

std::vector<AutoscalerGauge> autoscalerGauges() {
  const auto count = [](Count LastDecision::* member) {
    return
        [member](const LastDecision& of, const AddSample& add) { add({}, static_cast<double>(of.*member)); };
  };
  const auto eachMetric = [](auto LastDecision::Metric::* member) {
    return [member](const LastDecision& of, const AddSample& add) {
      for (std::size_t index = 0; index < of.metrics.size(); ++index) {
        if (const std::optional<double> value = of.metrics[index].*member)
          add(labelsOfMetric(of, index), *value);
      }
    };
  };
  const auto eachRevision = [](auto LastDecision::Revision::* member) {
    return [member](const LastDecision& of, const AddSample& add) {
      for (const LastDecision::Revision& each : of.revisions)
        add({{"revision", each.name}}, static_cast<double>(each.*member));
    };
  };
  return {
      {"current_replicas", "The target's count at the last decision.", count(&LastDecision::current)},
      {"desired_replicas", "The count that the last decision chose.", count(&LastDecision::desired)},
      {"min_replicas", "The lower bound that applies.", count(&LastDecision::minimum)},
      {"max_replicas", "The upper bound that applies.", count(&LastDecision::maximum)},
      {"bounds_overridden", "1 while a schedule, a pin or the fallback sets a bound.",
       [](const LastDecision& of, const AddSample& add) {
         if (!of.boundsSetBy->empty()) add({{"by", *of.boundsSetBy}}, 1);
       }},
      {"ignored_settings", "Schedules and pins that are ignored, because they are wrong.",
       [](const LastDecision& of, const AddSample& add) {
         if (of.ignoredSettings > 0) add({}, static_cast<double>(of.ignoredSettings));
       }},
      {"held", "1 while something keeps the count from following the metrics.",
       [](const LastDecision& of, const AddSample& add) {
         if (!of.heldBy->empty()) add({{"reason", *of.heldBy}}, 1);
       }},
      {"disagreement_replicas", "Our count less that of the autoscaler in charge, while only observing.",
       [](const LastDecision& of, const AddSample& add) {
         if (of.otherAnswer) add({}, static_cast<double>(of.desired - *of.otherAnswer));
       }},
      {"metric_value", "A metric's level, in the unit of its target.",
       eachMetric(&LastDecision::Metric::level)},
      {"metric_target", "A metric's target.", eachMetric(&LastDecision::Metric::target)},
      {"revision_pods", "A revision's pods that were measured.", eachRevision(&LastDecision::Revision::pods)},
      {"revision_traffic_ratio", "A revision's share of the traffic.",
       eachRevision(&LastDecision::Revision::trafficShare)},
      {"revision_metric_value", "A metric's level on one revision's pods.",
       [](const LastDecision& of, const AddSample& add) {
         for (const LastDecision::Revision& revision : of.revisions) {
           for (std::size_t index = 0; index < revision.levels.size(); ++index) {
             MetricLabels labels = labelsOfMetric(of, index);
             labels.push_back({"revision", revision.name});
             if (revision.levels[index]) add(std::move(labels), *revision.levels[index]);
           }
         }
       }},
  };
}

MetricFamily collect(const AutoscalerGauge& gauge, Operator& rollscale) {
  MetricFamily samples = family(std::string("autoscaler_") + gauge.name, MetricType::Gauge, gauge.help);
  rollscale.autoscalers().forEachDecision([&](const k8s::Key& key, const LastDecision& decision) {
    gauge.sample(decision, [&](MetricLabels labels, double value) {
      labels.insert(labels.begin(), {{"namespace", key.ns}, {"name", key.name}});
      addSample(samples, std::move(labels), value);
    });
  });
  return samples;
}

MetricFamily collectHolds(const Cluster& cluster) {
  MetricFamily holds = family("hold_remaining_seconds", MetricType::Gauge, "Until a hold expires, or +Inf.");
  const Time now = cluster.clock.now();
  cluster.forEachHold([&](const std::string& kind, const k8s::Meta& meta, const WriteHold& hold) {
    const std::optional<Time> expiry = hold.expiry();
    addSample(holds, {{"namespace", *meta.ns}, {"kind", kind}, {"name", meta.name}},
              expiry ? std::chrono::duration<double>(*expiry - now).count()
                     : std::numeric_limits<double>::infinity());
  });
  return holds;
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

  std::vector<MetricFamily> families{reactions, leader, depth, lost, collectHolds(rollscale.cluster())};
  addApiFamilies(rollscale, families);
  const prometheus::TextSerializer serializer;
  std::string page = serializer.Serialize(families);
  // One at a time, because a fleet's samples are far larger as objects than as text.
  for (const AutoscalerGauge& gauge : autoscalerGauges()) {
    families.assign(1, {});
    families[0] = collect(gauge, rollscale);
    page += serializer.Serialize(families);
  }
  return page;
}

}  // namespace rollscale::cli
