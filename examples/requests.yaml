apiVersion: apps/v1
kind: Deployment
metadata:
  name: hello
spec:
  replicas: 1
  selector:
    matchLabels: {app: hello}
  template:
    metadata:
      labels: {app: hello}
    spec:
      containers:
        - name: app
          image: nginx:1.27
          resources:
            requests: {cpu: 10m}
            limits: {cpu: 100m}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata:
  name: target-80
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: hello}
  maxReplicas: 4
  targetCPUUtilizationPercentage: 80
---
# The alternative. As a dry run, it can stand beside the HPA.
apiVersion: rollscale.dev/v1alpha1
kind: Autoscaler
metadata:
  name: target-600
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: hello}
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 600}
  calculation: Kubernetes
  dryRun: true
