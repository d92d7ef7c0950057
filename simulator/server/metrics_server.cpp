#include "simulator/server/metrics_server.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/compile.h>

namespace rollscale::sim {
namespace {

std::string jsonString(const std::string& text) {
  return boost::json::serialize(boost::json::string_view(text));
}

bool isInSeries(const MetricsServer::Item& item, const k8s::Selector& selector) {
  return !item.seriesLabels || selector.matches(*item.seriesLabels);
}

bool isAbout(const MetricsServer::Custom& value, const Route& route) {
  if (route.parts.size() == 2)
    return value.plural == "namespaces" && value.object.name == route.ns && value.metric == route.parts[1];
  return route.parts.size() == 3 && value.object.ns == route.ns && value.metric == route.parts[2] &&
         value.plural == route.parts[0].substr(0, route.parts[0].find('.')) &&
         (route.parts[1] == "*" || route.parts[1] == value.object.name);
}

k8s::Response describeMetricsApi(const Route& route) {
  const std::string version = route.group.starts_with("custom") ? "v1beta2" : "v1beta1";
  const std::string groupVersion = route.group + "/" + version;
  if (!route.version.empty()) {
    return {
        .status = 200,
        .body = fmt::format(
            R"({{"kind":"APIResourceList","apiVersion":"v1","groupVersion":"{}","resources":[{{"name":"pods","namespaced":true,"kind":"PodMetrics","verbs":["get","list"]}}]}})",
            groupVersion)};
  }
  return {.status = 200,
          .body = fmt::format(R"({{"preferredVersion":{{"groupVersion":"{}"}}}})", groupVersion)};
}

}  // namespace

k8s::Response MetricsServer::answer(const Route& route) const {
  if (route.parts.empty()) return describeMetricsApi(route);
  if (down) return failure(503, "the metrics API is unavailable");
  const k8s::Selector selector = k8s::Selector::parse(route.parameter("labelSelector"));
  if (const std::string problem = selector.problem(); !problem.empty()) return failure(400, problem);
  std::string items;
  std::string_view kind = "PodMetricsList";
  const auto add = [&](const Item& item) { items.append(items.empty() ? "" : ",").append(item.json); };
  if (route.group.starts_with("external")) {
    kind = "ExternalMetricValueList";
    for (const External& value : external) {
      if (boost::iequals(value.metric, route.parts[0]) && isInSeries(value.item, selector)) add(value.item);
    }
  } else if (route.group.starts_with("custom")) {
    kind = "MetricValueList";
    const k8s::Selector series = k8s::Selector::parse(route.parameter("metricLabelSelector"));
    for (const Custom& value : custom) {
      if (isAbout(value, route) && selector.matches(value.item.podLabels) && isInSeries(value.item, series))
        add(value.item);
    }
  } else if (route.parts.size() > 1) {
    const auto found = pods.find({.ns = route.ns, .name = route.parts[1]});
    return found == pods.end() ? failure(404, "no metrics for that pod")
                               : k8s::Response{.status = 200, .body = found->second.json};
  } else {
    for (auto pod = pods.lower_bound({.ns = route.ns});
         pod != pods.end() && (route.ns.empty() || pod->first.ns == route.ns); ++pod) {
      if (selector.matches(pod->second.podLabels)) add(pod->second);
    }
  }
  return {.status = 200,
          .body = fmt::format(R"({{"kind":"{}","apiVersion":"{}/{}","metadata":{{}},"items":[{}]}})", kind,
                              route.group, route.version, items)};
}

std::string podMetricsJson(const k8s::Key& pod, const k8s::Labels& labels, const std::string& container,
                           std::int64_t cpuMilli, std::int64_t memoryBytes, const std::string& timestamp,
                           k8s::Duration window) {
  std::string labelText;
  for (const auto& [key, value] : labels)
    labelText += (labelText.empty() ? "" : ",") + jsonString(key) + ":" + jsonString(value);
  return fmt::format(
      FMT_COMPILE(
          R"({{"metadata":{{"name":{},"namespace":{},"labels":{{{}}}}},"timestamp":"{}","window":"{}ms",)"
          R"("containers":[{{"name":{},"usage":{{"cpu":"{}m","memory":"{}"}}}}]}})"),
      jsonString(pod.name), jsonString(pod.ns), labelText, timestamp, window.count(), jsonString(container),
      cpuMilli, memoryBytes);
}

std::string metricValueJson(const k8s::Key& object, const std::string& metric, std::int64_t milli,
                            const std::string& timestamp) {
  return fmt::format(
      R"({{"describedObject":{{"namespace":{},"name":{}}},"metric":{{"name":{}}},"timestamp":"{}","value":"{}m"}})",
      jsonString(object.ns), jsonString(object.name), jsonString(metric), timestamp, milli);
}

}  // namespace rollscale::sim
