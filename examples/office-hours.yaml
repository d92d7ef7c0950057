# Twenty pods through office hours, and none at night until the queue fills.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
        - name: app
          image: example.com/worker:1
          resources:
            requests: {cpu: 500m, memory: 256Mi}
---
apiVersion: rollscale.dev/v1alpha1
kind: Autoscaler
metadata:
  name: worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  minReplicas: 0
  maxReplicas: 50
  metrics:
    - type: External
      external:
        metric: {name: queue_length}
        target: {type: AverageValue, averageValue: "100"}
  schedules:
    - {name: office, start: "30 8 * * 1-5", end: "0 18 * * 1-5", timeZone: Europe/Berlin, minReplicas: 20}
  fallback: {after: 2m, replicas: 10}
