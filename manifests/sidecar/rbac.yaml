# What Autoscalers need beyond the rights that Argo's ServiceAccount already has.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollscale-sidecar
rules:
  - {apiGroups: [rollscale.dev], resources: [autoscalers], verbs: [list, watch]}
  - {apiGroups: [rollscale.dev], resources: [autoscalers/status], verbs: [patch]}
  - {apiGroups: [rollscale.dev], resources: [autoscalercheckpoints], verbs: [get, create, patch]}
  - {apiGroups: [argoproj.io], resources: [rollouts/scale], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  - {apiGroups: [keda.sh], resources: [scaledobjects], verbs: [list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [pods], verbs: [get, list]}
  - {apiGroups: [custom.metrics.k8s.io, external.metrics.k8s.io], resources: ["*"], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollscale-sidecar
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rollscale-sidecar}
subjects:
  - {kind: ServiceAccount, name: argo-rollouts, namespace: argo-rollouts}
