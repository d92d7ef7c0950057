#include "tests/support/manifests.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "tests/support/client.h"

namespace rollscale::testing {
namespace {

boost::json::value workloadObject(const std::string& type, const k8s::Key& key, Count replicas,
                                  const std::string& more) {
  return yaml(
      fmt::format("{{{0}, metadata: {{namespace: {1}, name: {2}}}, spec: {{replicas: {3}, selector: "
                  "{{matchLabels: {{app: {2}}}}}, template: {4}, {5}}}}}",
                  type, key.ns, key.name, replicas, podTemplateYaml(key.name, "app:1"), more));
}

}  // namespace

std::string podTemplateYaml(const std::string& name, const std::string& image) {
  return fmt::format(
      "{{metadata: {{labels: {{app: {}}}}}, spec: {{containers: [{{name: app, image: '{}', resources: "
      "{{requests: {{cpu: 100m, memory: 100Mi}}}}}}]}}}}",
      name, image);
}

std::vector<boost::json::value> rolloutObjects(const k8s::Key& key, Count replicas,
                                               const std::string& strategy) {
  std::vector<boost::json::value> objects;
  for (const char* role : {"main", "next"}) {
    objects.push_back(
        yaml(fmt::format("{{apiVersion: v1, kind: Service, metadata: {{namespace: {0}, name: {1}-{2}}}, "
                         "spec: {{clusterIP: None, ports: [{{port: 80}}], selector: {{app: {1}}}}}}}",
                         key.ns, key.name, role)));
  }
  objects.push_back(
      workloadObject("apiVersion: argoproj.io/v1alpha1, kind: Rollout", key, replicas,
                     "strategy: {" + boost::replace_all_copy(strategy, "NAME", key.name) + "}"));
  return objects;
}

boost::json::value deploymentObject(const k8s::Key& key, Count replicas) {
  return workloadObject("apiVersion: apps/v1, kind: Deployment", key, replicas, "");
}

boost::json::value autoscalerObject(const std::string& kind, const k8s::Key& key,
                                    const std::string& targetKind, const std::string& spec) {
  return yaml(
      fmt::format("{{apiVersion: {0}, kind: {1}, metadata: {{namespace: {2}, name: {3}}}, spec: "
                  "{{scaleTargetRef: {{apiVersion: {4}, kind: {5}, name: {3}}}, {6}}}}}",
                  kind == "Autoscaler" ? "rollscale.dev/v1alpha1" : "autoscaling/v2", kind, key.ns, key.name,
                  targetKind == "Rollout" ? "argoproj.io/v1alpha1" : "apps/v1", targetKind, spec));
}

std::string queryYaml(const std::string& query, const std::string& per, const std::string& average,
                      const std::string& more) {
  return fmt::format(
      "{{type: Prometheus, prometheus: {{query: '{}', per: {}, target: {{type: AverageValue, averageValue: "
      "{}}}, {}}}}}",
      query, per, average, more);
}

std::string utilizationYaml(const std::string& resource, int percent) {
  return fmt::format(
      "metrics: [{{type: Resource, resource: {{name: {}, target: {{type: Utilization, averageUtilization: "
      "{}}}}}}}]",
      resource, percent);
}

}  // namespace rollscale::testing
