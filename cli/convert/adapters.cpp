#include "cli/convert/adapters.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace rollscale::cli {
namespace {

bool isCollectedByZalando(const k8s::Field& metric) {
  constexpr std::array<std::string_view, 7> kCollectors{
      "prometheus", "json-path", "influxdb", "zmon", "nakadi", "sqs-queue-length", "requests-per-second"};
  const std::string kind = metric["object"]["describedObject"]["kind"].text();
  return kind.ends_with("ScalingSchedule") ||
         ((kind == "Ingress" || kind == "RouteGroup") &&
          metric["object"]["metric"]["name"].text() == "requests-per-second") ||
         std::ranges::count(kCollectors,
                            metric["external"]["metric"]["selector"]["matchLabels"]["type"].text()) > 0;
}

}  // namespace

std::vector<std::string> adapterWarnings(const k8s::Field& metadata, const k8s::Field& metrics) {
  const bool zalando = std::ranges::any_of(metrics.items(), isCollectedByZalando) ||
                       std::ranges::any_of(metadata["annotations"].members(), [](const auto& each) {
                         return each.first.starts_with("metric-config.");
                       });
  if (zalando) {
    return {
        "it seems to configure Zalando's kube-metrics-adapter, which reads only HPAs. Those metrics stop "
        "when it is deleted, so keep it, and convert it with --metrics-from."};
  }
  std::vector<std::string> warnings;
  for (const k8s::Field& metric : metrics.items()) {
    const std::string name = metric["external"]["metric"]["name"].text();
    if (name.starts_with("datadogmetric@")) {
      warnings.push_back(fmt::format(
          "Datadog refreshes {} only while an HPA names it. Before you delete the HPA, give the "
          "DatadogMetric the annotation "
          "external-metrics.datadoghq.com/always-active: \"true\", or keep it with --metrics-from.",
          name));
    } else if (!name.empty()) {
      warnings.push_back(fmt::format(
          "check that your adapter serves the external metric {} with no HPA. Datadog's does not.", name));
    }
  }
  return warnings;
}

}  // namespace rollscale::cli
