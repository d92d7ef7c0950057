apiVersion: rollscale.dev/v1alpha1
kind: Scenario
title: Serverless pods, measured against their 2Gi flavor and scaled one at a time
manifests: [serverless.yaml]
duration: 15m
load:
  - {at: 0s, requests: 200}
  - {at: 2m, requests: 400}
  - {at: 9m, requests: 150}
pods: {startUp: 15s, memoryPerRequest: 10Mi}
