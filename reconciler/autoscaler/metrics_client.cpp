#include "reconciler/autoscaler/metrics_client.h"

#include <cctype>

#include "reconciler/names.h"

namespace rollscale {
namespace {

constexpr Duration kGatherTime = std::chrono::milliseconds(5);
constexpr Duration kMetricTimeout = std::chrono::seconds(10);

std::string externalPath(const autoscaling::Metric& metric, const std::string& space) {
  // Kubernetes' client lower-cases the name, so adapters know it in that form.
  std::string name = metric.name;
  for (char& each : name) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  const k8s::Resource resource{.apiVersion = "external.metrics.k8s.io/v1beta1", .plural = name};
  return k8s::withQuery(resource.collection(space), {{"labelSelector", metric.selector}});
}

}  // namespace

bool MetricsClient::knowsWhereToAsk(const autoscaling::Metric& metric) {
  return metric.isResource() || metric.source == autoscaling::Source::External ||
         locateCustom(metric, {}, {});
}

std::optional<MetricsClient::Location> MetricsClient::locateCustom(const autoscaling::Metric& metric,
                                                                   const std::string& space,
                                                                   const k8s::Selector& pods) {
  const k8s::Discovered* api = cluster_.discovery.find({.group = "custom.metrics.k8s.io"});
  if (!api) return std::nullopt;
  if (!api->resource) return Location{.problem = api->problem};
  std::string subject = "pods/*";
  const bool perPod = metric.isPerPod();
  if (!perPod && metric.object.kind == "Namespace") {
    subject = "metrics";
  } else if (!perPod) {
    const k8s::Discovered* kind = cluster_.discovery.find(
        {.group = std::string(k8s::groupOf(metric.object.apiVersion)), .kind = metric.object.kind});
    if (!kind) return std::nullopt;
    if (!kind->resource) return Location{.problem = kind->problem};
    subject = k8s::escape(kind->resource->qualifiedName()) + "/" + k8s::escape(metric.object.name);
  }
  return Location{
      .path = k8s::withQuery(
          fmt::format("{}/namespaces/{}/{}/{}", k8s::apiPath(api->resource->apiVersion), k8s::escape(space),
                      subject, k8s::escape(metric.name)),
          {{"labelSelector", perPod ? pods.text() : ""}, {"metricLabelSelector", metric.selector}})};
}

void MetricsClient::ask(const autoscaling::Metric& metric, const std::string& space,
                        const k8s::Selector& pods, OnAnswer done) {
  if (metric.isResource()) {
    gathered_.push_back({.space = space, .selector = pods});
    gatheredCallbacks_.push_back(std::move(done));
    if (!flush_) flush_ = cluster_.clock.after(kGatherTime, [this] { flush(); });
    return;
  }
  const bool external = metric.source == autoscaling::Source::External;
  const Location location =
      external
          ? Location{.path = externalPath(metric, space)}
          : locateCustom(metric, space, pods).value_or(Location{.problem = "discovery has not answered"});
  if (location.path.empty()) {
    done(std::make_shared<const MetricAnswer>(MetricAnswer{.failure = location.problem}));
  } else {
    fetch(location.path, metric.source, (external ? "external " : "custom ") + metric.name, std::move(done));
  }
}

void MetricsClient::flush() {
  const std::vector<Batch> batches = batchQueries(std::exchange(gathered_, {}), cluster_.scope().empty());
  std::vector<OnAnswer> callbacks = std::exchange(gatheredCallbacks_, {});
  for (const Batch& batch : batches) {
    const std::string path = k8s::withQuery(names::podMetrics().collection(batch.query.space),
                                            {{"labelSelector", batch.query.selector.text()}});
    for (const std::size_t index : batch.serves)
      fetch(path, autoscaling::Source::Resource, "resource metrics", std::move(callbacks[index]));
  }
  flush_.reset();
}

void MetricsClient::fetch(const std::string& path, autoscaling::Source source, std::string lane,
                          OnAnswer done) {
  std::vector<OnAnswer>& waiting = inFlight_[path];
  waiting.push_back(std::move(done));
  if (waiting.size() > 1) return;
  cluster_.api.send({.path = path, .lane = std::move(lane), .timeout = kMetricTimeout},
                    [this, path, source](const k8s::Response& response) {
                      const auto answer = std::make_shared<const MetricAnswer>(
                          decodeAnswer(response, source, cluster_.pods.store));
                      if (source == autoscaling::Source::Resource && !answer->pods.empty()) {
                        const PodSample& newest = *std::ranges::max_element(
                            answer->pods, {}, [](const PodSample& pod) { return pod.sample.at; });
                        sampledPod_ = {.space = newest.space, .name = newest.name};
                      }
                      const auto answered = inFlight_.extract(path);
                      for (const OnAnswer& callback : answered.mapped()) callback(answer);
                    });
}

}  // namespace rollscale
