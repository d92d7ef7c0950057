apiVersion: rollscale.dev/v1alpha1
kind: Scenario
title: One count across two clusters, one of which cannot be reached for a while
manifests: [federated.yaml]
duration: 25m
load:
  - {at: 0s, requests: 1150}
  - {at: 3m, requests: 2300}
pods: {startUp: 30s, cpuPerRequest: 2m}
events:
  - {at: 8m, do: memberOutage, cluster: west, for: 6m}
