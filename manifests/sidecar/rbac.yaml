apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollscale-sidecar
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rollscale-sidecar}
subjects:
  - {kind: ServiceAccount, name: argo-rollouts, namespace: argo-rollouts}
