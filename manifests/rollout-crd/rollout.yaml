# A small Rollout CRD for clusters without Argo Rollouts. Install it with `kubectl create`, which refuses to
# replace a CRD that is already there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rollouts.argoproj.io
spec:
  group: argoproj.io
  scope: Namespaced
  names:
    kind: Rollout
    plural: rollouts
    singular: rollout
    shortNames: [ro]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.HPAReplicas
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - {name: Desired, type: integer, jsonPath: .spec.replicas}
        - {name: Current, type: integer, jsonPath: .status.replicas}
        - {name: Up-to-date, type: integer, jsonPath: .status.updatedReplicas}
        - {name: Available, type: integer, jsonPath: .status.availableReplicas}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A workload with BlueGreen or Canary releases. Faults in its spec are reported in its InvalidSpec condition.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                replicas: {type: integer, format: int32, minimum: 0}
                paused: {type: boolean}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
