apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: app
          image: nginx:1.27
          resources:
            requests: {cpu: 400m, memory: 900Mi}
---
apiVersion: rollscale.dev/v1alpha1
kind: Autoscaler
metadata:
  name: api
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
  maxReplicas: 5
  metrics:
    - type: Resource
      resource:
        name: memory
        target: {type: Utilization, averageUtilization: 50}
  flavors:
    overhead: {memory: 200Mi}
    sizes:
      - {cpu: 500m, memory: 1Gi}
      - {cpu: 500m, memory: 2Gi}
      - {cpu: 1, memory: 4Gi}
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 30
      policies: [{type: Pods, value: 1, periodSeconds: 30}]
    scaleDown:
      stabilizationWindowSeconds: 30
      policies: [{type: Percent, value: 50, periodSeconds: 30}]
