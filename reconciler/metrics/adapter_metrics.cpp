#include "reconciler/metrics/adapter_metrics.h"

#include <boost/algorithm/string/case_conv.hpp>

namespace rollscale {

using autoscaling::Metric;
using autoscaling::SourceTraits;

// A batch that times out would otherwise delay every pass.
constexpr Duration kRestAfterFailure = std::chrono::minutes(10);

SourceTraits CustomMetrics::traitsOf(const Metric& metric) const {
  return {.scope = metric.isPerPod() ? autoscaling::Scope::Pod : autoscaling::Scope::Workload,
          .longestLag = autoscaling::kLongestLag};
}

std::optional<CustomMetrics::Location> CustomMetrics::locate(const Metric& metric, const PodQuery& pods) {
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
          fmt::format("{}/namespaces/{}/{}/{}", k8s::apiPath(api->resource->apiVersion), k8s::escape(pods.ns),
                      subject, k8s::escape(metric.name)),
          {{"labelSelector", perPod ? pods.selector.text() : ""}, {"metricLabelSelector", metric.selector}})};
}

// Adapters differ in the selectors that they understand, and in how many pods they can take at once.
bool CustomMetrics::answers(const MetricAnswer& batch, const PodQuery& pods) const {
  return std::ranges::any_of(cluster_.podsByLabel.select(pods.ns, pods.selector), [&](const PodRecord* pod) {
    return std::ranges::binary_search(batch.pods, pod->meta.name, {}, &PodSample::name);
  });
}

void CustomMetrics::ask(const Metric& metric, const PodQuery& pods, OnAnswer done) {
  std::erase_if(unbatchedUntil_, [&](const auto& each) { return each.second <= cluster_.clock.now(); });
  if (!metric.isPerPod() || unbatchedUntil_.contains({pods.ns, metric.name})) {
    fetch(metric, pods, std::move(done));
    return;
  }
  const std::pair key(metric.name, metric.selector);
  if (!batchers_.contains(key)) {
    std::erase_if(batchers_, [](const auto& each) { return each.second.isIdle(); });
    batchers_.try_emplace(
        key, cluster_.clock,
        QueryBatcher::Source{
            .fetch = [this, metric](const PodQuery& some,
                                    OnAnswer onAnswer) { fetch(metric, some, std::move(onAnswer)); },
            .answers =
                [this, name = metric.name](const MetricAnswer& batch, const PodQuery& own) {
                  if (!batch.failure.empty())
                    unbatchedUntil_[{own.ns, name}] = cluster_.clock.now() + kRestAfterFailure;
                  return answers(batch, own);
                }});
  }
  batchers_.at(key).ask(pods, std::move(done));
}

void CustomMetrics::fetch(const Metric& metric, const PodQuery& pods, OnAnswer done) {
  const Location location = locate(metric, pods).value_or(Location{.problem = "discovery has not answered"});
  if (location.path.empty()) {
    done(std::make_shared<const MetricAnswer>(MetricAnswer{.failure = location.problem}));
  } else {
    fetcher_.fetch(
        location.path, cluster_.api, {.path = location.path, .lane = "custom " + metric.name},
        [this, source = metric.source, selector = pods.selector](const k8s::Response& response) {
          MetricAnswer answer = decodeAnswer(response, source, cluster_.pods.store);
          answer.askedWith = selector;
          return answer;
        },
        std::move(done));
  }
}

SourceTraits ExternalMetrics::traitsOf(const Metric& /*metric*/) const {
  return {.scope = autoscaling::Scope::Workload, .longestLag = autoscaling::kLongestLag};
}

void ExternalMetrics::ask(const Metric& metric, const PodQuery& pods, OnAnswer done) {
  // Kubernetes' client lower-cases the name, so adapters know it in that form.
  const k8s::Resource resource{.apiVersion = "external.metrics.k8s.io/v1beta1",
                               .plural = boost::to_lower_copy(metric.name)};
  fetcher_.fetch(cluster_, k8s::withQuery(resource.collection(pods.ns), {{"labelSelector", metric.selector}}),
                 metric.source, "external " + metric.name, std::move(done));
}

}  // namespace rollscale
