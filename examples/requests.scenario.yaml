apiVersion: rollscale.dev/v1alpha1
kind: Scenario
title: With a 10m request, a target of 80% means 8m and one of 600% means 60m
manifests: [requests.yaml]
duration: 10m
load:
  - {at: 0s, requests: 5}
  - {at: 2m, requests: 30}
  - {at: 6m, requests: 100}
pods: {startUp: 10s, cpuPerRequest: 1m}
