apiVersion: rollscale.dev/v1alpha1
kind: Scenario
title: A new revision that needs half as much CPU again for each request
manifests: [web.yaml]
compare: [Kubernetes, RolloutAware]
duration: 30m
load: 1900
pods: {startUp: 30s, idleCpu: 25m, cpuPerRequest: 2m, memory: 100Mi}
events:
  - {at: 2m, do: deploy, pods: {cpuPerRequest: 3m}}
