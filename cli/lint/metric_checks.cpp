#include "cli/lint/metric_checks.h"

#include <boost/tokenizer.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reconciler/autoscaler/reasons.h"
#include "reconciler/names.h"
#include "reconciler/records/api_enums.h"
#include "strategies/autoscaling/requests.h"

namespace rollscale::cli {
namespace {

using autoscaling::Container;
using autoscaling::Metric;

// Admission webhooks add these, so no template has them.
bool isCommonlyInjected(std::string_view container) {
  constexpr std::array<std::string_view, 7> kNames{"istio-proxy",  "linkerd-proxy", "consul-dataplane",
                                                   "kuma-sidecar", "daprd",         "vault-agent",
                                                   "otc-container"};
  return std::ranges::find(kNames, container) != kNames.end();
}

// Older versions of the HPA keep some metrics elsewhere.
k8s::Field fieldOfMetric(const Declared& autoscaler, const autoscaling::Policy& policy, std::size_t index) {
  const k8s::Field spec = autoscaler.fields["spec"];
  const std::vector<k8s::Field> listed = spec["metrics"].items();
  return index < listed.size() ? listed[index][fieldOf(policy.metrics[index].source)] : spec;
}

k8s::Field fieldOfContainer(const k8s::Field& podSpec, const std::string& name) {
  for (const char* section : {"containers", "initContainers"}) {
    for (const k8s::Field& container : podSpec[section].items()) {
      if (container["name"].text() == name) return container;
    }
  }
  return podSpec;
}

// The first amount of each resource is the one that counts, so defaults go last.
void addDefaults(const Declared& limitRange, autoscaling::Requests& requests) {
  for (const k8s::Field& limit : limitRange.fields["spec"]["limits"].items()) {
    if (limit["type"].text() != "Container") continue;
    for (const char* section : {"defaultRequest", "default", "max", "min"}) {
      for (Container& container : requests.containers)
        std::ranges::move(decodeAmounts(limit[section]), std::back_inserter(container.amounts));
    }
  }
}

std::vector<std::string> runningContainers(const autoscaling::Requests& requests) {
  std::vector<std::string> names;
  for (const Container& container : requests.containers) {
    if (container.kind != Container::Kind::Init) names.push_back(container.name);
  }
  return names;
}

void checkContainerNames(const Declared& workload, const std::vector<std::string>& containers,
                         const Declared& autoscaler, const autoscaling::Policy& policy, Findings& findings) {
  const auto checkName = [&](const std::string& name, const k8s::Field& at) {
    if (std::ranges::count(containers, name) > 0 || isCommonlyInjected(name)) return;
    findings.mistake(autoscaler, at,
                     fmt::format("{} names the container {}, which {} does not run", autoscaler.title(), name,
                                 workload.title()),
                     fmt::format("name one of {}, or list it in the annotation {} if a webhook adds it",
                                 fmt::join(containers, ", "), names::kInjectedAnnotation));
  };
  for (std::size_t index = 0; index < policy.metrics.size(); ++index) {
    if (const std::string& name = policy.metrics[index].container; !name.empty())
      checkName(name, fieldOfMetric(autoscaler, policy, index)["container"]);
  }
  const k8s::Field excluded = autoscaler.fields["spec"]["excludeContainers"];
  for (const k8s::Field& name : excluded.items()) checkName(name.text(), name);
  const auto isExcluded = [&](const std::string& name) {
    return std::ranges::count(policy.excludedContainers, name) > 0;
  };
  if (std::ranges::all_of(containers, isExcluded))
    findings.mistake(autoscaler, excluded,
                     autoscaler.title() + " excludes every container of " + workload.title(),
                     "keep the one that does the work");
}

}  // namespace

void checkMetrics(const Declared& autoscaler, const autoscaling::Policy& policy, Findings& findings) {
  for (std::size_t index = 0; index < policy.metrics.size(); ++index) {
    const Metric& metric = policy.metrics[index];
    const k8s::Field at = fieldOfMetric(autoscaler, policy, index);
    if (!metric.defect.empty())
      findings.mistake(autoscaler, at["target"],
                       fmt::format("{}: {}: {}", autoscaler.title(), describeMetric(metric), metric.defect),
                       "give value with type Value, or averageValue with type AverageValue");
    if (metric.isResource() && !metric.isCpu() && !metric.isMemory())
      findings.mistake(autoscaler, at["name"],
                       fmt::format("{} scales on the resource {}, which metrics-server does not report",
                                   autoscaler.title(), metric.name),
                       "write cpu or memory, or use a Pods metric");
  }
}

void checkMetricsOn(const Declared& workload, const Declared& autoscaler, const autoscaling::Policy& policy,
                    const Inventory& inventory, Findings& findings) {
  const k8s::Field podSpec = podTemplateOf(workload.fields)["spec"];
  autoscaling::Requests requests = decodeRequests(podSpec);
  std::vector<std::string> containers = runningContainers(requests);
  // A custom kind may describe its pods in any way.
  if (containers.empty()) return;
  const std::string injected =
      autoscaler.fields["metadata"]["annotations"][names::kInjectedAnnotation].text();
  std::ranges::copy(boost::tokenizer(injected, boost::char_separator<char>(", ")),
                    std::back_inserter(containers));
  checkContainerNames(workload, containers, autoscaler, policy, findings);

  for (const Declared* range : inventory.limitRangesFor(workload))
    findings.decodes(*range, [&] { addDefaults(*range, requests); });
  const std::string pod = workload.name.name + "-*";
  for (const Metric& metric : policy.metrics) {
    if (metric.type != autoscaling::TargetType::Utilization || (!metric.isCpu() && !metric.isMemory()))
      continue;
    const autoscaling::PodRequest request = requestOf({.name = pod, .requests = &requests}, metric, policy);
    if (request.failure.empty()) continue;
    findings.mistake(workload, fieldOfContainer(podSpec, request.lackingContainer),
                     fmt::format("{} cannot work out utilization: {}", autoscaler.title(), request.failure),
                     policy.flavors ? "lower the requests, or add a larger size to flavors"
                                    : fmt::format("set resources.requests.{}, or use an AverageValue target",
                                                  metric.name));
  }
}

}  // namespace rollscale::cli
