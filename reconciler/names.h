#pragma once

#include <string_view>

#include "k8sclient/api/resource.h"

// The names that rollscale shares with Argo Rollouts, Kubernetes and its users.
namespace rollscale::names {

inline constexpr std::string_view kFieldManager = "rollscale";
inline constexpr std::string_view kHoldAnnotation = "rollscale.dev/hold";
inline constexpr std::string_view kPinAnnotation = "rollscale.dev/pin";
inline constexpr std::string_view kControllerAnnotation = "rollscale.dev/controller";
inline constexpr std::string_view kClusterAnnotation = "rollscale.dev/cluster";
inline constexpr std::string_view kInjectedAnnotation = "rollscale.dev/injected-containers";
inline constexpr std::string_view kSimulatedCpuAnnotation = "rollscale.dev/simulated-cpu";

inline constexpr std::string_view kHashLabel = "rollouts-pod-template-hash";
inline constexpr std::string_view kDeploymentHashLabel = "pod-template-hash";
inline constexpr std::string_view kInstanceLabel = "argo-rollouts.argoproj.io/controller-instance-id";
inline constexpr std::string_view kStampAnnotation = "rollout.argoproj.io/desired-replicas";
inline constexpr std::string_view kRevisionAnnotation = "rollout.argoproj.io/revision";
inline constexpr std::string_view kWorkloadGenerationAnnotation = "rollout.argoproj.io/workload-generation";
inline constexpr std::string_view kEphemeralMetadataAnnotation = "rollout.argoproj.io/ephemeral-metadata";
inline constexpr std::string_view kDeadlineAnnotation = "scale-down-deadline";
inline constexpr std::string_view kManagedServiceAnnotation = "argo-rollouts.argoproj.io/managed-by-rollouts";

inline k8s::Resource rollouts() {
  return {.apiVersion = "argoproj.io/v1alpha1", .plural = "rollouts"};
}
inline k8s::Resource replicaSets() {
  return {.apiVersion = "apps/v1", .plural = "replicasets"};
}
inline k8s::Resource services() {
  return {.apiVersion = "v1", .plural = "services"};
}
inline k8s::Resource pods() {
  return {.apiVersion = "v1", .plural = "pods"};
}
inline k8s::Resource autoscalers() {
  return {.apiVersion = "rollscale.dev/v1alpha1", .plural = "autoscalers"};
}
inline k8s::Resource checkpoints() {
  return {.apiVersion = "rollscale.dev/v1alpha1", .plural = "autoscalercheckpoints"};
}
inline k8s::Resource hpas() {
  return {.apiVersion = "autoscaling/v2", .plural = "horizontalpodautoscalers"};
}
inline k8s::Resource scaledObjects() {
  return {.apiVersion = "keda.sh/v1alpha1", .plural = "scaledobjects"};
}
inline k8s::Resource podMetrics() {
  return {.apiVersion = "metrics.k8s.io/v1beta1", .plural = "pods"};
}

}  // namespace rollscale::names
