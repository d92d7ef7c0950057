apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
spec:
  replicas: 3
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
        - name: app
          image: nginx:1.27
          resources:
            requests: {cpu: 500m}
---
apiVersion: rollscale.dev/v1alpha1
kind: Autoscaler
metadata:
  name: search
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: search}
  minReplicas: 3
  maxReplicas: 30
  pools:
    - {name: east, cluster: east, weight: 2}
    - {name: west, cluster: west, weight: 1}
