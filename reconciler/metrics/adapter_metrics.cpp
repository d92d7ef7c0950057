#include "reconciler/metrics/adapter_metrics.h"

#include <boost/algorithm/string/case_conv.hpp>

namespace rollscale {

using autoscaling::Metric;
using autoscaling::SourceTraits;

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

void CustomMetrics::ask(const Metric& metric, const PodQuery& pods, OnAnswer done) {
  const Location location = locate(metric, pods).value_or(Location{.problem = "discovery has not answered"});
  if (location.path.empty()) {
    done(std::make_shared<const MetricAnswer>(MetricAnswer{.failure = location.problem}));
  } else {
    fetcher_.fetch(cluster_, location.path, metric.source, "custom " + metric.name, std::move(done));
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
