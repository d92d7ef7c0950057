apiVersion: rollscale.dev/v1alpha1
kind: Scenario
title: A schedule, a pin, a fallback and sleep
manifests: [office-hours.yaml]
start: 2027-03-01T16:40:00Z  # a Monday, at 17:40 in Berlin
duration: 90m
load:
  - {at: 0s, requests: 900}
  - {at: 25m, requests: 0}
  - {at: 45m, requests: 600}
pods: {startUp: 20s, idleCpu: 10m, cpuPerRequest: 3m, memory: 100Mi}
events:
  - {at: 55m, do: metricsOutage, for: 5m}
  - {at: 70m, do: pin, min: 60, for: 10m}
