apiVersion: rollscale.dev/v1alpha1
kind: Scenario
title: Load rises while a BlueGreen preview is up and under a load test
manifests: [blue-green.yaml]
compare: [Kubernetes, RolloutAware]
duration: 20m
load:
  - {at: 0s, requests: 170}
  - {at: 8m, requests: 400}
pods: {startUp: 20s, idleCpu: 20m, cpuPerRequest: 2m}
events:
  - {at: 1m, do: deploy}
  - {at: 3m, do: previewLoad, requests: 900}
  - {at: 6m, do: previewLoad, requests: 0}
  - {at: 13m, do: promote}
