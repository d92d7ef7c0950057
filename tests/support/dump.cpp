#include "tests/support/dump.h"

#include <fmt/core.h>

#include "tests/support/client.h"
#include "tests/support/manifests.h"

namespace rollscale::testing {
namespace {

std::string explainAs(const std::string& text, const std::string& format) {
  const Folder folder;
  const Result result = runRollscale(
      {"explain", "--now=2030-01-01T12:00:00Z", "-o", format, "-f", folder.write("dump.yaml", text)});
  if (result.status != 0) throw std::runtime_error(result.err);
  return result.out;
}

}  // namespace

Dump& Dump::add(const std::string& object) {
  text_ += "---\n{" + object + "}\n";
  return *this;
}

Dump& Dump::autoscaler(const std::string& targetKind, const std::string& more) {
  return add(
      fmt::format("apiVersion: rollscale.dev/v1alpha1, kind: Autoscaler, metadata: {{name: web}}, spec: "
                  "{{scaleTargetRef: "
                  "{{apiVersion: {}, kind: {}, name: web}}, maxReplicas: 40, behavior: {{scaleDown: "
                  "{{stabilizationWindowSeconds: 0}}}}, {}{}}}",
                  targetKind == "Rollout" ? "argoproj.io/v1alpha1" : "apps/v1", targetKind,
                  more.find("metrics:") == std::string::npos ? utilizationYaml("cpu", 60) + ", " : "", more));
}

Dump& Dump::deployment(Count replicas, const std::string& name) {
  labels_ = "app: " + name;
  return add(fmt::format(
      "apiVersion: apps/v1, kind: Deployment, metadata: {{name: {0}}}, spec: {{replicas: {1}, selector: "
      "{{matchLabels: {{app: {0}}}}}}}, status: {{replicas: {1}}}",
      name, replicas));
}

Dump& Dump::canary(Count replicas, const std::string& strategy, const std::string& status) {
  return add(
      fmt::format("apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {{name: web}}, spec: "
                  "{{replicas: {}, selector: "
                  "{{matchLabels: {{app: web}}}}, template: {}, strategy: {{canary: {{{}}}}}}}, status: "
                  "{{currentPodHash: new, "
                  "stableRS: old, {}}}",
                  replicas, podTemplateYaml("web", "app:2"), strategy, status));
}

Dump& Dump::replicaSet(const std::string& ownerKind, const std::string& owner, const std::string& hash,
                       Count size) {
  set_ = owner + "-" + hash;
  labels_ = fmt::format("app: web, {}pod-template-hash: {}", ownerKind == "Rollout" ? "rollouts-" : "", hash);
  return add(
      fmt::format("apiVersion: apps/v1, kind: ReplicaSet, metadata: {{name: {0}, labels: {{{1}}}, "
                  "ownerReferences: [{{kind: {2}, "
                  "name: {3}, controller: true}}]}}, spec: {{replicas: {4}}}, status: {{replicas: {4}, "
                  "availableReplicas: {4}}}",
                  set_, labels_, ownerKind, owner, size));
}

Dump& Dump::pods(const Pods& pods) {
  for (Count made = 0; made < pods.count; ++made) {
    const std::string name = fmt::format("pod-{}", ++serial_);
    add(fmt::format(
        "apiVersion: v1, kind: Pod, metadata: {{name: {}, labels: {{{}}}, {}{}}}, spec: {{containers: "
        "[{{name: app, "
        "resources: {{requests: {{{}}}}}}}]}}, status: {{{}}}",
        name, labels_,
        set_.empty() ? "" : "ownerReferences: [{kind: ReplicaSet, name: " + set_ + ", controller: true}], ",
        pods.metadata, pods.request.empty() ? "" : "memory: 100Mi, cpu: " + pods.request, pods.status));
    if (pods.cpu.empty()) continue;
    add(
        fmt::format("apiVersion: metrics.k8s.io/v1beta1, kind: PodMetrics, metadata: {{name: {}}}, window: "
                    "15s, containers: "
                    "[{{name: app, usage: {{cpu: {}, memory: 60Mi}}}}]",
                    name, pods.cpu));
  }
  return *this;
}

Dump& Dump::externalMetric(const std::string& value, const std::string& time) {
  return add(
      fmt::format("kind: ExternalMetricValue, metricName: jobs, value: '{}', timestamp: '2030-01-01T{}:00Z'",
                  value, time));
}

std::string Dump::explain() const {
  return explainAs(text_, "text");
}

std::string Dump::explain(const std::string& pointer) const {
  return at(yaml(explainAs(text_, "json")), pointer);
}

}  // namespace rollscale::testing
