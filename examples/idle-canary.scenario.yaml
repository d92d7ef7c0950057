apiVersion: rollscale.dev/v1alpha1
kind: Scenario
title: A canary release under constant, light load
manifests: [web.yaml]
compare: [Kubernetes, RolloutAware]
duration: 30m
load: 600
pods: {startUp: 30s, idleCpu: 25m, cpuPerRequest: 2m, memory: 210Mi}
events:
  - {at: 2m, do: deploy}
