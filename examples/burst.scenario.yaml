apiVersion: rollscale.dev/v1alpha1
kind: Scenario
title: A full pool bursts into a second one, which drains when the load has passed
manifests: [burst.yaml]
duration: 30m
load:
  - {at: 0s, requests: 150}
  - {at: 3m, requests: 900}
  - {at: 15m, requests: 80}
pods: {startUp: 30s, cpuPerRequest: 1m}
