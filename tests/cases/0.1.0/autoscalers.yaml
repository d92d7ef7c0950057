apiVersion: rollscale.dev/v1alpha1
kind: Autoscaler
metadata:
  name: web
spec:
  behavior:
    scaleDown:
      policies:
      - periodSeconds: 60
        type: Pods
        value: 1
      stabilizationWindowSeconds: 120
      tolerance: 0.2
  excludeContainers:
  - istio-proxy
  maxReplicas: 8
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 50
        type: Utilization
    type: Resource
  minReplicas: 2
  podSelection: Labels
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
  warmUpSeconds: 10
status:
  conditions:
  - lastTransitionTime: "2027-01-04T20:21:54Z"
    message: no stabilization window holds the count
    reason: ReadyForNewScale
    status: "True"
    type: AbleToScale
  - lastTransitionTime: "2027-01-04T20:21:54Z"
    message: cpu is 50% against a target of 50%, which asks for 4
    reason: ValidMetricFound
    status: "True"
    type: ScalingActive
  - lastTransitionTime: "2027-01-04T20:21:54Z"
    message: the count is within its bounds and policies
    reason: DesiredWithinRange
    status: "False"
    type: ScalingLimited
  currentMetrics:
  - resource:
      current:
        averageUtilization: 50
        averageValue: 50m
      name: cpu
    type: Resource
  currentReplicas: 4
  desiredReplicas: 4
  observedGeneration: 1
  reason: cpu is 50% against a target of 50%, which asks for 4
  reference: Deployment/web
  targets: 'cpu: 50%/50%'
---
apiVersion: rollscale.dev/v1alpha1
kind: Autoscaler
metadata:
  name: tier
spec:
  calculation: Kubernetes
  maxReplicas: 16
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 50
        type: Utilization
    type: Resource
  minReplicas: 2
  pools:
  - minReplicas: 1
    name: a
  - maxReplicas: 10
    name: b
    targetName: tier-b
    weight: 1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: tier-a
status:
  conditions:
  - lastTransitionTime: "2027-01-04T20:21:54Z"
    message: no stabilization window holds the count
    reason: ReadyForNewScale
    status: "True"
    type: AbleToScale
  - lastTransitionTime: "2027-01-04T20:21:54Z"
    message: cpu is 50% against a target of 50%, which asks for 8
    reason: ValidMetricFound
    status: "True"
    type: ScalingActive
  - lastTransitionTime: "2027-01-04T20:21:54Z"
    message: the count is within its bounds and policies
    reason: DesiredWithinRange
    status: "False"
    type: ScalingLimited
  currentMetrics:
  - resource:
      current:
        averageUtilization: 50
        averageValue: 50m
      name: cpu
    type: Resource
  currentReplicas: 8
  desiredReplicas: 8
  observedGeneration: 1
  pools:
  - currentReplicas: 4
    desiredReplicas: 4
    name: a
    reachable: true
    reason: its share of the total
  - currentReplicas: 4
    desiredReplicas: 4
    name: b
    reachable: true
    reason: its share of the total
  reason: cpu is 50% against a target of 50%, which asks for 8
  reference: Deployment/tier-a
  targets: 'cpu: 50%/50%'
