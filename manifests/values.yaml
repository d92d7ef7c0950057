image:
  # No image is published. Build manifests/image/Dockerfile and push it to your own registry.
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
priorityClassName: ""
nodeSelector: {}
tolerations: []

# The kinds that Autoscalers may scale, besides Rollouts.
scaleTargets:
  - {apiGroup: apps, resource: deployments}
  - {apiGroup: apps, resource: statefulsets}

members:
  # A Secret with the key "kubeconfig", and the token files that it names.
  secretName: ""
  # Each of its contexts that pools may use, with the namespaces that may use it:
  #   east: [shop, search]
  clusters: {}
