# A kustomize component that adds rollscale to Argo Rollouts' own pod.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - role.yaml
  - rbac.yaml
patches:
  - path: container.yaml
    target: {kind: Deployment, name: argo-rollouts}
