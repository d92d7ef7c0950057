apiVersion: rollscale.dev/v1alpha1
kind: Scenario
title: A day of traffic from a CSV file, with a release and a metrics outage
manifests: [web.yaml]
compare: [RolloutAware]
load: {csv: day.csv}
pods: {startUp: 45s, startUpCpu: 400m, idleCpu: 25m, cpuPerRequest: 2m, memory: 100Mi}
events:
  - {at: 10h, do: deploy}
  - {at: 20h, do: metricsOutage, for: 45m}
