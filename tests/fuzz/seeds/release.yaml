# A release under way, with the fields that the examples do not use.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, generation: 2, annotations: {rollout.argoproj.io/revision: "2"}}
spec:
  replicas: 3
  paused: false
  progressDeadlineSeconds: 600
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app}]}}
  strategy:
    canary:
      maxSurge: 25%
      maxUnavailable: 1
      trafficRouting: {maxTrafficWeight: 100}
      dynamicStableScale: true
      minPodsPerReplicaSet: 1
      abortScaleDownDelaySeconds: 30
      steps: [{setWeight: 20, setCanaryScale: {weight: 50}}, {pause: {duration: 1m}}, {setCanaryScale: {replicas: 1}}]
status:
  currentPodHash: new
  stableRS: old
  currentStepIndex: 1
  abort: false
  pauseConditions: [{reason: CanaryPauseStep, startTime: "2027-01-02T10:55:00Z"}]
  canary: {weights: {canary: {weight: 20, podTemplateHash: new}, stable: {weight: 80, podTemplateHash: old}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web-old
  labels: {app: web, rollouts-pod-template-hash: old}
  annotations: {rollout.argoproj.io/revision: "1", rollout.argoproj.io/desired-replicas: "2"}
spec: {replicas: 2}
status: {replicas: 2, availableReplicas: 1}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web-new
  labels: {app: web, rollouts-pod-template-hash: new}
  annotations: {rollout.argoproj.io/revision: "2", rollout.argoproj.io/desired-replicas: "2"}
spec: {replicas: 1}
status: {replicas: 1, availableReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: a, labels: {app: web, rollouts-pod-template-hash: old}}
spec: {containers: [{name: app, resources: {requests: {cpu: 100m, memory: 1Gi}}}]}
status: {phase: Running, startTime: "2027-01-02T09:00:00Z", conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: b, labels: {app: web, rollouts-pod-template-hash: new}}
spec: {containers: [{name: app, resources: {requests: {cpu: 100m, memory: 1Gi}}}]}
status: {phase: Running, startTime: "2027-01-02T09:00:00Z", conditions: [{type: Ready, status: "True"}]}
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetricsList
items:
  - {metadata: {name: a}, timestamp: "2027-01-02T10:55:00Z", window: 15s, containers: [{name: app, usage: {cpu: 40m, memory: 1Gi}}]}
  - {metadata: {name: b}, timestamp: "2027-01-02T10:55:00Z", window: 15s, containers: [{name: app, usage: {cpu: 90m, memory: 1Gi}}]}
---
apiVersion: rollscale.dev/v1alpha1
kind: Autoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web}
  maxReplicas: 10
  warmUpSeconds: 30
  flavors: {overhead: {cpu: 100m}, sizes: [{cpu: 1, memory: 2Gi}]}
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 5}}}
    - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
  behavior: {scaleUp: {tolerance: 0.1, policies: [{type: Percent, value: 100, periodSeconds: 15}]}}
