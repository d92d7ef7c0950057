apiVersion: apps/v1
kind: Deployment
metadata:
  name: tier-on-premises
spec:
  replicas: 1
  selector:
    matchLabels: {app: tier-on-premises}
  template:
    metadata:
      labels: {app: tier-on-premises}
    spec:
      containers:
        - name: app
          image: nginx:1.27
          resources:
            requests: {cpu: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tier-cloud
spec:
  replicas: 0
  selector:
    matchLabels: {app: tier-cloud}
  template:
    metadata:
      labels: {app: tier-cloud}
    spec:
      containers:
        - name: app
          image: nginx:1.27
          resources:
            requests: {cpu: 1}
---
apiVersion: rollscale.dev/v1alpha1
kind: Autoscaler
metadata:
  name: tier
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: tier}
  maxReplicas: 5
  pools:
    - name: on-premises
      targetName: tier-on-premises
      minReplicas: 1
      maxReplicas: 2
      burstInto: cloud
      thresholds: {cpuMax: 20, cpuMin: 10}
    - name: cloud
      targetName: tier-cloud
      maxReplicas: 3
      thresholds: {cpuMax: 50, cpuMin: 20}
