image:
  # No image is published. Make one with scripts/image and push it to your own registry.
  repository: rollscale
  tag: ""  # the chart's appVersion by default
  pullSecrets: []

# sidecar: a rollout controller runs too. standalone: rollscale runs the releases itself.
mode: sidecar
# Log the writes instead of making them. The ServiceAccount then has no right to write.
dryRun: false
# Act only on Rollouts and Autoscalers with these labels.
selector: ""
# The --instance-id of the Argo controller.
instanceId: ""
# Watch only the release's namespace, with a Role in place of a ClusterRole.
singleNamespace: false
logFormat: text

# One leads, and the others are warm standbys.
replicas: 2
# Enough for 1,000 Rollouts and 10,000 pods. There is no limit, because a scaler that is killed scales nothing.
resources:
  requests: {cpu: 10m, memory: 40Mi}
# Added to runAsNonRoot and the default seccomp profile. No user or group is fixed, so OpenShift can assign them.
podSecurityContext: {}
# An existing class, or the name for the one below.
priorityClassName: ""
priorityClass:
  # A class above ordinary workloads, so that their growth does not evict their scaler.
  create: false
  value: 1000000
podDisruptionBudget:
  enabled: false
# The node labels that the replicas are spread over where possible.
spreadOver: [kubernetes.io/hostname, topology.kubernetes.io/zone]
nodeSelector: {}
affinity: {}
tolerations: []

# Let the roles view, edit and admin cover Autoscalers. It does not apply with singleNamespace.
aggregateRoles: true

# These two need the Prometheus Operator's CRDs. Give them the labels that your Prometheus selects.
podMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
# A ConfigMap for Grafana's dashboard sidecar. Without labels, it has grafana_dashboard: "1".
grafanaDashboard:
  enabled: false
  labels: {}

# The kinds that Autoscalers may scale, besides Rollouts.
scaleTargets:
  - {apiGroup: apps, resource: deployments}
  - {apiGroup: apps, resource: statefulsets}

prometheus:
  # The servers that Autoscalers may query, as in the file of --prometheus-servers:
  #   - {name: main, url: "https://prometheus.example", namespaces: ["*"], tokenFile: reader/token}
  servers: []
  # Secrets with their tokens, passwords and certificates. Each key is the file SECRET/KEY.
  secrets: []

members:
  # A Secret with the key "kubeconfig", and the token files that it names.
  secretName: ""
  # Each of its contexts that pools may use, with the namespaces that may use it:
  #   east: [shop, search]
  clusters: {}
